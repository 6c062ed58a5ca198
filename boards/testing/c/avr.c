/* Reaches the host from simavr. The rows are compiled in, and results leave by the UART in hex. */
#include "host.h"

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>

static const unsigned char rows[] PROGMEM = {
#include "rows.inc"
};

int host_read(void *buffer, unsigned length)
{
    static unsigned done;
    if (sizeof rows - done < length) {
        return 0;
    }
    memcpy_P(buffer, rows + done, length);
    done += length;
    return 1;
}

static void put(int letter)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)letter;
}

/* simavr prints a line at a time, and only short ones. */
void host_write(const void *buffer, unsigned length)
{
    for (unsigned n = 0; n < length; n++) {
        const unsigned char byte = ((const unsigned char *)buffer)[n];
        put('a' + (byte >> 4));
        put('a' + (byte & 15));
        if (n % 32 == 31 || n == length - 1) {
            put('\n');
        }
    }
}

int __real_main(void);

/* The last byte is main's status. simavr exits at a sleep that nothing can end. */
int __wrap_main(void)
{
    UCSR0A = _BV(U2X0);
    UCSR0B = _BV(TXEN0);
    const unsigned char status = (unsigned char)__real_main();
    host_write(&status, 1);
    cli();
    sleep_mode();
    return 0;
}
