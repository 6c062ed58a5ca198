/* The weights were rounded first. They denote an exact function of their own, the rounded network.
 * @status@
 * Each output is within CELM_ARITHMETIC_ERROR_BOUNDS of the rounded network. So along a proved
 * direction it may step back by twice that; a table never does. Where a claim above is about a
 * slope's size, it is about the Jacobian. */

/* The same y, and d(output i) / d(input k) = jacobian[i][k] * CELM_JACOBIAN_SCALES[i][k] in the
 * user's units. That is within CELM_JACOBIAN_ERROR_BOUNDS[i][k] of the model's slope. */
CELM_FUNCTION void celm_counts_and_jacobian(const uint16_t x[CELM_INPUTS], int32_t y[CELM_OUTPUTS],
                                            int32_t jacobian[CELM_OUTPUTS][CELM_INPUTS]);

#if (-1 >> 1) != -1
#error "celm: shifting a negative number right must keep its sign"
#endif

#if defined(__GNUC__)
#define CELM_INLINE_ static inline __attribute__((always_inline, unused))
#define CELM_RARELY_(condition) __builtin_expect(condition, 0)
#else
#define CELM_INLINE_ static inline
#define CELM_RARELY_(condition) (condition)
#endif

#if defined(__GNUC__) && __GNUC__ >= 8
#define CELM_EACH_(i, count) _Pragma("GCC unroll 12") for (int i = 0; i < count; i++)
#else
#define CELM_EACH_(i, count) for (int i = 0; i < count; i++)
#endif

/* Some processors have a path in assembly, with the same bits. CELM_PORTABLE turns them off. */
#if !defined(CELM_PORTABLE) && defined(__ARM_ARCH_PROFILE) && !defined(__ARM_BIG_ENDIAN)
#if __ARM_ARCH_PROFILE == 'M' && defined(__clang__)
#define CELM_NAKED_ static __attribute__((naked, noinline, no_instrument_function))
#elif __ARM_ARCH_PROFILE == 'M' && defined(__GNUC__) && __GNUC__ >= 8
#define CELM_NAKED_ static __attribute__((naked, noipa, no_instrument_function))
#endif
#define CELM_UNUSED_ __attribute__((unused))
#endif

/* The counts, clamped and shifted left so that the largest fills 16 bits. */
CELM_INLINE_ const uint16_t *celm_lift_(const uint16_t *x, uint16_t *lifted)
{
@lift@
}

/* A record for each output, and then one for each neuron: a bias, and weights, two to a word. A
 * neuron's read-out follows its inputs' weights, and the low byte of its bias is also its shift. */
static const uint32_t celm_records_[] CELM_FLASH_ = @records@;

/* The Jacobian's bases, and then for each pair of neurons their two weights in each entry. */
static const uint32_t celm_slopes_[] CELM_FLASH_ = @slopes@;

/* Each row is a line along the sigmoid: the word is its intercept, and the low half its slope. */
#if defined(CELM_NAKED_) && defined(__ARM_FEATURE_DSP)
#define CELM_TUNED_M4_
/* The same lines, as functions of the argument's low half. */
#define CELM_MULTIPLIER_(place) ((uint32_t)(int16_t)(place))
static const uint32_t celm_rows_[] = @cortex_m4_rows@;
#else
#define CELM_MULTIPLIER_(place) (place)
static const uint32_t celm_rows_[] CELM_FLASH_ = @rows@;
#endif

@tuned@#if !defined(CELM_TUNED_JACOBIAN_)
#define CELM_LINE_ (1 + (CELM_INPUTS + 1) / 2)
#define CELM_NEURON_ (1 + (CELM_INPUTS + CELM_OUTPUTS + 1) / 2)
#define CELM_FIRST_ (celm_records_ + CELM_OUTPUTS * CELM_LINE_)
#define CELM_END_ (celm_records_ + sizeof celm_records_ / sizeof *celm_records_)

/* The nth weight after `words`. */
CELM_INLINE_ int16_t celm_weight_(const uint32_t *words, int n)
{
#if defined(__AVR__)
    return CELM_I16_((const int16_t *)words + n);
#else
    return (int16_t)(n % 2 ? (int32_t)words[n / 2] >> 16 : (int32_t)words[n / 2]);
#endif
}

/* Sums are unsigned, so that they may wrap. It is proved that each finished one fits an int32_t. */
CELM_INLINE_ uint32_t celm_times_(int16_t a, int16_t b)
{
    return (uint32_t)((int32_t)a * b);
}

CELM_INLINE_ uint32_t celm_affine_(const uint32_t *record, const int16_t *words)
{
    uint32_t sum = CELM_U32_(record);
    CELM_EACH_(k, CELM_INPUTS) {
        sum += celm_times_(celm_weight_(record + 1, k), words[k]);
    }
    return sum;
}

CELM_INLINE_ void celm_start_(const uint16_t *x, int16_t *words, uint32_t *sums)
{
    uint16_t room[CELM_INPUTS];
    const uint16_t *lifted = celm_lift_(x, room);
    CELM_EACH_(k, CELM_INPUTS) {
        words[k] = (int16_t)((int32_t)lifted[k] - 32768);
    }
    CELM_EACH_(i, CELM_OUTPUTS) {
        sums[i] = celm_affine_(celm_records_ + i * CELM_LINE_, words);
    }
}

/* Adds the neuron's share to each sum, and returns its sigmoid less a half. */
CELM_INLINE_ int16_t celm_add_(const uint32_t *neuron, const int16_t *words, uint32_t *sums)
{
    const int32_t z = (int32_t)celm_affine_(neuron, words) >> (uint8_t)CELM_U32_(neuron);
    const uint32_t place = (uint32_t)z + UINT32_C(0x100000);
    int16_t s;
    if (CELM_RARELY_(place >> 21 != 0)) {
        s = (int16_t)(z >> 31 ^ INT16_MAX);
    } else {
        const uint32_t row = CELM_U32_(&celm_rows_[place >> 11]);
        s = (int16_t)((int32_t)(row + (uint16_t)row * CELM_MULTIPLIER_(place)) >> 16);
    }
    CELM_EACH_(i, CELM_OUTPUTS) {
        sums[i] += celm_times_(celm_weight_(neuron + 1, CELM_INPUTS + i), s);
    }
    return s;
}

#if !defined(CELM_TUNED_VALUES_)
CELM_FUNCTION void celm_counts(const uint16_t x[CELM_INPUTS], int32_t y[CELM_OUTPUTS])
{
    int16_t words[CELM_INPUTS];
    uint32_t sums[CELM_OUTPUTS];
    celm_start_(x, words, sums);
    for (const uint32_t *neuron = CELM_FIRST_; neuron != CELM_END_; neuron += CELM_NEURON_) {
        celm_add_(neuron, words, sums);
    }
    CELM_EACH_(i, CELM_OUTPUTS) {
        y[i] = (int32_t)sums[i];
    }
}
#endif

CELM_FUNCTION void celm_counts_and_jacobian(const uint16_t x[CELM_INPUTS], int32_t y[CELM_OUTPUTS],
                                            int32_t jacobian[CELM_OUTPUTS][CELM_INPUTS])
{
    int16_t words[CELM_INPUTS];
    uint32_t sums[CELM_OUTPUTS], slopes[CELM_OUTPUTS * CELM_INPUTS];
    const uint32_t *next = celm_slopes_;
    celm_start_(x, words, sums);
    CELM_EACH_(entry, CELM_OUTPUTS * CELM_INPUTS) {
        slopes[entry] = CELM_U32_(next + entry);
    }
    for (const uint32_t *pair = CELM_FIRST_; pair != CELM_END_; pair += 2 * CELM_NEURON_) {
        const int16_t first = celm_add_(pair, words, sums);
        const int16_t second = celm_add_(pair + CELM_NEURON_, words, sums);
        const int16_t first_square = (int16_t)(celm_times_(first, first) >> 16);
        const int16_t second_square = (int16_t)(celm_times_(second, second) >> 16);
        next += CELM_OUTPUTS * CELM_INPUTS;
        CELM_EACH_(entry, CELM_OUTPUTS * CELM_INPUTS) {
            slopes[entry] += celm_times_(celm_weight_(next + entry, 0), first_square) +
                             celm_times_(celm_weight_(next + entry, 1), second_square);
        }
    }
    CELM_EACH_(i, CELM_OUTPUTS) {
        y[i] = (int32_t)sums[i];
        CELM_EACH_(k, CELM_INPUTS) {
            jacobian[i][k] = (int32_t)slopes[i * CELM_INPUTS + k];
        }
    }
}
#endif
