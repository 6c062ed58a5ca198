/* Start-up code for QEMU's STM32F405 or micro:bit, and host.h through semihosting. */
#include "host.h"
#include <stdint.h>

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT = 0x18 };
enum { MODE_READ = 1, MODE_WRITE = 5 };
enum { EXIT_ERROR = 0x20023, EXIT_DONE = 0x20026 };

#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define CPACR_FPU_ON (0xFu << 20)

extern uint32_t data_image[], data_start[], data_end[], bss_end[];
int main(void);
void reset(void);

static uintptr_t rows, console;

static uintptr_t call(uintptr_t operation, uintptr_t argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static uintptr_t call_with(uintptr_t operation, uintptr_t a, uintptr_t b, uintptr_t c)
{
    const uintptr_t block[] = {a, b, c};
    return call(operation, (uintptr_t)block);
}

static void fail(void)
{
    call(SYS_EXIT, EXIT_ERROR);
}

int host_read(void *buffer, unsigned length)
{
    return call_with(SYS_READ, rows, (uintptr_t)buffer, length) == 0;
}

void host_write(const void *buffer, unsigned length)
{
    if (call_with(SYS_WRITE, console, (uintptr_t)buffer, length) != 0) {
        fail();
    }
}

void reset(void)
{
#if !defined(__ARM_ARCH_6M__)
    CPACR |= CPACR_FPU_ON;
    __asm__ volatile("dsb\n\tisb" ::: "memory");
#endif
    const uint32_t *image = data_image;
    for (volatile uint32_t *word = data_start; word < bss_end; word++) {
        *word = word < data_end ? *image++ : 0;
    }
    rows = call_with(SYS_OPEN, (uintptr_t) "rows", MODE_READ, 4);
    console = call_with(SYS_OPEN, (uintptr_t) ":tt", MODE_WRITE, 3);
    call(SYS_EXIT, main() == 0 ? EXIT_DONE : EXIT_ERROR);
}

/* Reset, NMI and hard fault. The linker script puts the stack pointer before them. */
__attribute__((used, section(".vectors"))) static void (*const vectors[])(void) = {reset, fail, fail};
