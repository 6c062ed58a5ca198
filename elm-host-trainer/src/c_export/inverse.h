/* The inverse along an input in which an output has a proved direction. */

#include <stdint.h>

/* 1 if the output is proved to rise with the input, -1 if to fall, and else 0. */
static inline int celm_direction(int output, int input)
{
    (void)output;
    (void)input;
    return @directions@0;
}

typedef union {
    float number;
    uint32_t bits;
} celm_ranked_;

/* Ranks rise with the numbers. */
static inline uint32_t celm_rank_(float x)
{
    celm_ranked_ word;
    word.number = x;
    return word.bits >> 31 ? ~word.bits : word.bits | (uint32_t)1 << 31;
}

static inline float celm_of_rank_(uint32_t rank)
{
    celm_ranked_ word;
    word.bits = rank >> 31 ? rank ^ (uint32_t)1 << 31 : ~rank;
    return word.number;
}

/* Sets x[input] so that the output is `target`, by at most 34 evaluations. Within one float of the
 * result, the model's exact function is within the output's error bound of the target.
 * CELM_CLAMPED: the target is out of reach and x[input] is the nearest end, or another input was
 * clamped. With memory, it solves from the state, and leaves that as it is. */
static inline celm_status celm_solve(@state@float x[CELM_MEASURED_INPUTS],
                                     int input, int output, float target)
{
    const int direction = celm_direction(output, input);
    float point[CELM_MEASURED_INPUTS], y[CELM_OUTPUTS], ends[2] = {0.0f, 0.0f}, excess[2] = {0.0f, 0.0f};
    celm_status status = CELM_OK;
    if (direction == 0) {
        return CELM_NO_DIRECTION;
    }
    if (!(target <= 0.0f || target > 0.0f)) {
        return CELM_NAN_INPUT;
    }
    for (int k = 0; k < CELM_MEASURED_INPUTS; k++) {
        point[k] = x[k];
        @domain@
    }
    for (int trial = 0;; trial++) {
        const uint32_t half = (celm_rank_(ends[1]) - celm_rank_(ends[0])) / 2;
        if (trial >= 2 && (half == 0 || excess[0] >= 0.0f || excess[1] < 0.0f)) {
            break;
        }
        point[input] = trial < 2 ? ends[trial] : celm_of_rank_(celm_rank_(ends[0]) + half);
        @evaluate@
        if (status < CELM_OK) {
            return status;
        }
        const float over = direction > 0 ? y[output] - target : target - y[output];
        const int side = trial < 2 ? trial : over >= 0.0f;
        ends[side] = point[input];
        excess[side] = over;
    }
    x[input] = ends[excess[0] < 0.0f && (excess[1] < 0.0f || -excess[0] >= excess[1])];
    return excess[0] > 0.0f || excess[1] < 0.0f ? CELM_CLAMPED : status;
}

