/* The logarithm and the exponential of log scales. The error bounds cover these, and no library's. */

#include <stdint.h>

typedef union {
    float number;
    uint32_t bits;
} celm_word_;

#define CELM_LN_2_HIGH_ 0.693145752f
#define CELM_LN_2_LOW_ 1.42860677e-06f

/* x is in the domain, and so a positive normal number. */
static inline float celm_ln_(float x)
{
    /* x = 2^k * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
    celm_word_ word;
    word.number = x;
    const int32_t k = (int32_t)((word.bits + 0x004afb0dul) >> 23) - 127;
    word.bits -= (uint32_t)k << 23;
    const float f = word.number - 1.0f;
    const float s = f / (2.0f + f);
    const float z = celm_times_(s, s);
    float tail = celm_times_(0.222222224f, z) + 0.285714298f;
    tail = celm_times_(tail, z) + 0.400000006f;
    tail = celm_times_(tail, z) + 0.666666687f;
    tail = celm_times_(tail, z);
    const float rest = celm_times_(s, f - tail) - celm_times_((float)k, CELM_LN_2_LOW_);
    return celm_times_((float)k, CELM_LN_2_HIGH_) + (f - rest);
}

/* NaN unless v is from -87 to 88. */
static inline float celm_exp_(float v)
{
    celm_word_ word;
    if (!(v >= -87.0f && v <= 88.0f)) {
        word.bits = 0x7fc00000ul;
        return word.number;
    }
    /* e^v = 2^k * e^r. Adding the large number rounds k to a whole one. */
    const float k = (celm_times_(v, 1.44269502f) + 12582912.0f) - 12582912.0f;
    const float r = (v - celm_times_(k, CELM_LN_2_HIGH_)) - celm_times_(k, CELM_LN_2_LOW_);
    float tail = celm_times_(0.000198412701f, r) + 0.00138888892f;
    tail = celm_times_(tail, r) + 0.00833333377f;
    tail = celm_times_(tail, r) + 0.0416666679f;
    tail = celm_times_(tail, r) + 0.166666672f;
    tail = celm_times_(tail, r) + 0.5f;
    word.bits = (uint32_t)((int32_t)k + 127) << 23;
    return celm_times_(1.0f + (r + celm_times_(celm_times_(tail, r), r)), word.number);
}

