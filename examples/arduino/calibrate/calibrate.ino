// Reads a sensor on A0, and prints its calibrated value.
//
// Train a model whose one input, `adc`, is the reading. Then put its table beside this sketch:
//
//     celm export out/model.celm --format table --counts adc > model.h

#include "model.h"

static_assert(CELM_INPUTS == 1 && CELM_OUTPUTS == 1, "this sketch is for one input and one output");

const float inputOffsets[] = CELM_INPUT_OFFSETS;
const float outputOffsets[] = CELM_OUTPUT_OFFSETS;
const float outputScales[] = CELM_OUTPUT_SCALES;

void setup()
{
    Serial.begin(9600);
}

void loop()
{
    // Count 0 is the lowest reading of the model's domain. celm_counts clamps the high end.
    const long reading = analogRead(A0) - (long)inputOffsets[0];
    const uint16_t x[] = {(uint16_t)(reading < 0 ? 0 : reading)};
    int32_t y[CELM_OUTPUTS];
    celm_counts(x, y);

    // Floats are needed only to show the result. A threshold or a PWM can use the count itself.
    Serial.println(outputOffsets[0] + outputScales[0] * y[0], 3);
    delay(500);
}
