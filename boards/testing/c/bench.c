/* The harness of boards/testing/bench/src/lib.rs, for contenders in C. With none defined, it is empty. */
#include "host.h"
#include <stdint.h>

/* noipa keeps each call whole, under its own name. */
#define MEASURED __attribute__((noipa)) static int

#if defined(EMLEARN)
#include "network.h"

#include <eml_net.h>

/* What emlearn's converter writes for a regressor. */
static float first[NEURONS], second[NEURONS];
static const EmlNetLayer layers[] = {
    {NEURONS, 3, hidden_weights, hidden_bias, EmlNetActivationLogistic},
    {3, NEURONS, output_weights, output_bias, EmlNetActivationIdentity},
};
static EmlNet network = {2, layers, first, second, NEURONS};

MEASURED measured_values(const float *x, float *y)
{
    return eml_net_regress(&network, x, 3, y, 3) == EmlOk;
}

#elif defined(EXPORT)
#include "model.h"

MEASURED measured_values(const float *x, float *y)
{
    return celm_values(x, y) >= 0;
}

MEASURED measured_jacobian(const float *x, float *y, float (*jacobian)[3])
{
    return celm_evaluate(x, y, jacobian) >= 0;
}

#else
MEASURED measured_values(const float *x, float *y)
{
    y[0] = x[0];
    return 1;
}
#endif

#define STACK_LIMIT ((const volatile uint32_t *)0x20014000)
#define STACK_TOP 0x20020000u
#define PAINT 0xA5A5A5A5u

int main(void)
{
    static float x[3], y[3], jacobian[3][3];
    while (host_read(x, sizeof x)) {
#if defined(EXPORT)
        if (!measured_jacobian(x, y, jacobian)) {
            return 1;
        }
#endif
        if (!measured_values(x, y)) {
            return 1;
        }
        host_write(y, sizeof y);
        host_write(jacobian, sizeof jacobian);
    }
    const volatile uint32_t *word = STACK_LIMIT;
    while (*word == PAINT) {
        word++;
    }
    const uint32_t stack = STACK_TOP - (uintptr_t)word;
    host_write(&stack, sizeof stack);
    return 0;
}
