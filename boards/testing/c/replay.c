/* Does with an exported model.h what the firmware in boards/testing/replay does with a model file. */
#include "model.h"

#include "host.h"
#include <stdint.h>
#include <string.h>

enum { NO_RESULT = 2 };

int main(void)
{
    float x[CELM_INPUTS];
    if (!celm_self_test()) {
        return 1;
    }
    while (host_read(x, sizeof x)) {
        float y[CELM_OUTPUTS] = {0}, alone[CELM_OUTPUTS] = {0};
        float jacobian[CELM_OUTPUTS][CELM_INPUTS] = {{0}};
        const celm_status status = celm_evaluate(x, y, jacobian);
        const uint32_t word = status < 0 ? NO_RESULT : (uint32_t)status;
        if (status >= 0 && (celm_values(x, alone) != status || memcmp(y, alone, sizeof y) != 0)) {
            return 1;
        }
        host_write(&word, sizeof word);
        host_write(y, sizeof y);
        host_write(jacobian, sizeof jacobian);
    }
    return 0;
}
