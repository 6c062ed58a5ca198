/* Prints the results of an integer format's model.h: the outputs, and any Jacobian's too. */
#include "model.h"

#include "host.h"

int main(void)
{
    uint16_t x[CELM_INPUTS];
    int32_t y[CELM_OUTPUTS];
    while (host_read(x, sizeof x)) {
        celm_counts(x, y);
        host_write(y, sizeof y);
#if defined(CELM_JACOBIAN_SCALES)
        int32_t again[CELM_OUTPUTS], jacobian[CELM_OUTPUTS][CELM_INPUTS];
        celm_counts_and_jacobian(x, again, jacobian);
        host_write(again, sizeof again);
        host_write(jacobian, sizeof jacobian);
#endif
    }
    return 0;
}
