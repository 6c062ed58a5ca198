/* The harness of boards/testing/bench/src/lib.rs, for contenders in C. With none defined, it is empty. */
#include "host.h"
#include <stdint.h>

/* noipa keeps each call whole, under its own name. */
#define MEASURED __attribute__((noipa)) static

#if defined(COUNTS)
#include "model.h"

static uint16_t x[CELM_INPUTS];
static int32_t y[CELM_OUTPUTS], jacobian[CELM_OUTPUTS][CELM_INPUTS];
#elif defined(EXPORT)
#include "model.h"

static float x[CELM_INPUTS], y[CELM_OUTPUTS], jacobian[CELM_OUTPUTS][CELM_INPUTS];
#else
static float x[3], y[3], jacobian[3][3];
#endif

#if defined(COUNTS)
/* These cannot fail, so the count leaves out a status. */
MEASURED void measured_values(const uint16_t *x, int32_t *y)
{
    celm_counts(x, y);
}
#define measured_values(...) (measured_values(__VA_ARGS__), 1)

#if defined(JACOBIAN)
MEASURED void measured_jacobian(const uint16_t *x, int32_t *y, int32_t (*jacobian)[CELM_INPUTS])
{
    celm_counts_and_jacobian(x, y, jacobian);
}
#define measured_jacobian(...) (measured_jacobian(__VA_ARGS__), 1)
#endif

#elif defined(EMLEARN)
#include "network.h"

#include <eml_net.h>

/* What emlearn's converter writes for a regressor. */
static float first[NEURONS], second[NEURONS];
static const EmlNetLayer layers[] = {
    {NEURONS, 3, hidden_weights, hidden_bias, EmlNetActivationLogistic},
    {3, NEURONS, output_weights, output_bias, EmlNetActivationIdentity},
};
static EmlNet network = {2, layers, first, second, NEURONS};

MEASURED int measured_values(const float *x, float *y)
{
    return eml_net_regress(&network, x, 3, y, 3) == EmlOk;
}

#elif defined(EXPORT)
MEASURED int measured_values(const float *x, float *y)
{
    return celm_values(x, y) >= 0;
}

#if defined(JACOBIAN)
MEASURED int measured_jacobian(const float *x, float *y, float (*jacobian)[CELM_INPUTS])
{
    return celm_evaluate(x, y, jacobian) >= 0;
}
#endif

#else
MEASURED int measured_values(const float *x, float *y)
{
    y[0] = x[0];
    return 1;
}
#endif

#if defined(__ARM_ARCH_6M__)
#define STACK_LIMIT ((const volatile uint32_t *)0x20002000)
#define STACK_TOP 0x20004000u
#else
#define STACK_LIMIT ((const volatile uint32_t *)0x20014000)
#define STACK_TOP 0x20020000u
#endif
#define PAINT 0xA5A5A5A5u

int main(void)
{
    while (host_read(x, sizeof x)) {
#if defined(JACOBIAN)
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
