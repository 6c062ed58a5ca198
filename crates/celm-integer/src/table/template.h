#if defined(__AVR__) && CELM_DATA_BYTES > 32767
#error "celm: an AVR has no room for this table; export it with --max-bytes 32767 or less"
#endif

/* An input's position has 16 bits for its cell and 16 for the fraction of that. Where cells are
 * uneven, it is a line in each segment of the counts. An entry of celm_lines_ is that line's value
 * at 1, and its low bits are the slope. The nodes go by the first input, and last by output. */
@data@
#define CELM_WORD_(at, output) CELM_U16_((const uint16_t *)(const void *)(at) + (output))

/* Keeps GCC from working a value out again, which costs more than it saves on a small core. */
#if defined(__GNUC__) && defined(__thumb__)
#define CELM_KEEP_(value) __asm__("" : "+l"(value))
#else
#define CELM_KEEP_(value) (void)0
#endif

/* From the cell's lowest corner, this steps along each input in turn, largest fraction first. The
 * corners on the way are weighed by the gaps between the fractions. Nothing is rounded. */
CELM_FUNCTION void celm_counts(const uint16_t x[CELM_INPUTS], int32_t y[CELM_OUTPUTS])
{
    const char *node = (const char *)celm_nodes_;
    @body@
}
