/* host.h for a program that runs on the host itself. */
#include "host.h"
#include <stdio.h>
#include <stdlib.h>

int host_read(void *buffer, unsigned length)
{
    static FILE *rows;
    if (!rows && !(rows = fopen("rows", "rb"))) {
        exit(EXIT_FAILURE);
    }
    return fread(buffer, length, 1, rows) == 1;
}

void host_write(const void *buffer, unsigned length)
{
    if (fwrite(buffer, length, 1, stdout) != 1) {
        exit(EXIT_FAILURE);
    }
}
