/* The logarithm and the exponential of log scales. The error bounds cover these, and no library's. */

#include <stdint.h>

typedef union {
    float number;
    uint32_t bits;
} celm_word_;

#define CELM_LN_2_HIGH_ 0x1.62e400p-1f
#define CELM_LN_2_LOW_ 0x1.7f7d1cp-20f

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
    float tail = celm_times_(0x1.c71c72p-3f, z) + 0x1.24924ap-2f;
    tail = celm_times_(tail, z) + 0x1.99999ap-2f;
    tail = celm_times_(tail, z) + 0x1.555556p-1f;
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
    const float k = (celm_times_(v, 0x1.715476p+0f) + 12582912.0f) - 12582912.0f;
    const float r = (v - celm_times_(k, CELM_LN_2_HIGH_)) - celm_times_(k, CELM_LN_2_LOW_);
    float tail = celm_times_(0x1.a01a02p-13f, r) + 0x1.6c16c2p-10f;
    tail = celm_times_(tail, r) + 0x1.111112p-7f;
    tail = celm_times_(tail, r) + 0x1.555556p-5f;
    tail = celm_times_(tail, r) + 0x1.555556p-3f;
    tail = celm_times_(tail, r) + 0.5f;
    word.bits = (uint32_t)((int32_t)k + 127) << 23;
    return celm_times_(1.0f + (r + celm_times_(celm_times_(tail, r), r)), word.number);
}

