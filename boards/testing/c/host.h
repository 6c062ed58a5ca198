/* How the C programs here reach the host, from QEMU (stm32.c) or natively (native.c). */
#ifndef HOST_H
#define HOST_H

/* Fills the buffer from the file `rows`. Returns 0 at its end. */
int host_read(void *buffer, unsigned length);

/* Writes to stdout. */
void host_write(const void *buffer, unsigned length);

#endif
