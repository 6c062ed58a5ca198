/* Prints the model's outputs at the inputs on the command line, all in the data's units. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>

static const double input_offsets[] = CELM_INPUT_OFFSETS, input_scales[] = CELM_INPUT_SCALES;
static const double output_offsets[] = CELM_OUTPUT_OFFSETS, output_scales[] = CELM_OUTPUT_SCALES;
static const uint16_t max_counts[] = CELM_INPUT_MAX_COUNTS;
static const char *const names[] = CELM_OUTPUT_NAMES;

/* The nearest count in the domain. */
static uint16_t count_of(double quantity, int k)
{
    const double count = (quantity - input_offsets[k]) / input_scales[k] + 0.5;
    return count >= max_counts[k] ? max_counts[k] : count > 0 ? (uint16_t)count : 0;
}

int main(int argc, char **argv)
{
    uint16_t x[CELM_INPUTS];
    int32_t y[CELM_OUTPUTS];
    if (argc != 1 + CELM_INPUTS) {
        fprintf(stderr, "give %d number(s)\n", CELM_INPUTS);
        return 2;
    }
    for (int k = 0; k < CELM_INPUTS; k++) {
        x[k] = count_of(strtod(argv[1 + k], NULL), k);
    }
    celm_counts(x, y);
    for (int i = 0; i < CELM_OUTPUTS; i++) {
        printf("%s = %g\n", names[i], output_offsets[i] + output_scales[i] * y[i]);
    }
    return 0;
}
