/* Hysteresis. The last inputs of celm_values and celm_evaluate are the gaps of play operators.
 * Call celm_advance in their place, with the CELM_MEASURED_INPUTS others. */

#include <stdint.h>

/* What the model remembers. Keep one for each plant, and reset it at the start of each run. */
typedef struct {
    float numbers_[CELM_INPUTS];
    unsigned char has_started_[CELM_MEASURED_INPUTS];
} celm_state;

/* A state that is all zero bytes is reset too. */
static inline void celm_reset(celm_state *state)
{
    for (int k = 0; k < CELM_INPUTS; k++) {
        state->numbers_[k] = 0.0f;
    }
    for (int k = 0; k < CELM_MEASURED_INPUTS; k++) {
        state->has_started_[k] = 0;
    }
}

CELM_INLINE_ float celm_limit_(float x, float low, float high)
{
    const float raised = x < low ? low : x;
    return raised > high ? high : raised;
}

/* Moves one input onto its grid, where each operation on it and on its gaps is exact. */
CELM_INLINE_ float celm_move_(celm_state *state, int k, float x, float step, float first, float last,
                              float *rest)
{
    const float next = (float)(int32_t)(celm_limit_(x, first, last) / step) * step;
    *rest = state->has_started_[k] ? next - state->numbers_[k] : 0.0f;
    state->has_started_[k] = 1;
    return state->numbers_[k] = next;
}

CELM_INLINE_ void celm_take_up_(float *gap, float width, float *rest)
{
    const float moved = celm_limit_(*gap + *rest, -width, width);
    *rest -= moved - *gap;
    *gap = moved;
}

/* Whether the gap has room to go on in the direction of its chain's first gap. */
CELM_INLINE_ int celm_has_room_(float gap, float width, float first_gap)
{
    return first_gap > 0.0f ? gap < width : gap > -width;
}

/* Moves the state to x, and gives the outputs there. A NaN leaves its input's state as it was.
 * Unless it is null, jacobian gets the slopes for going on in the last direction. */
static inline celm_status celm_advance(celm_state *state, const float x[CELM_MEASURED_INPUTS],
                                       float y[CELM_OUTPUTS],
                                       float (*jacobian)[CELM_MEASURED_INPUTS])
{
    float inputs[CELM_INPUTS], slopes[CELM_OUTPUTS][CELM_INPUTS], rest;
    float *const now = state->numbers_;
    int clamped = 0, moving[CELM_MEASURED_INPUTS];
    for (int k = 0; k < CELM_MEASURED_INPUTS; k++) {
        inputs[k] = x[k];
        moving[k] = 0;
    }
@chains@
    for (int k = CELM_MEASURED_INPUTS; k < CELM_INPUTS; k++) {
        inputs[k] = now[k];
    }
    const celm_status status = jacobian ? celm_evaluate(inputs, y, slopes) : celm_values(inputs, y);
    if (status < CELM_OK) {
        return status;
    }
    for (int i = 0; jacobian && i < CELM_OUTPUTS; i++) {
        for (int k = 0; k < CELM_MEASURED_INPUTS; k++) {
            jacobian[i][k] = moving[k] ? slopes[i][k] + slopes[i][moving[k]] : slopes[i][k];
        }
    }
    return clamped ? CELM_CLAMPED : status;
}

