/* QEMU's STM32F405, or its micro:bit if the command line defines that symbol. */
MEMORY
{
  FLASH : ORIGIN = DEFINED(microbit) ? 0 : 0x08000000, LENGTH = DEFINED(microbit) ? 256K : 1024K
  RAM : ORIGIN = 0x20000000, LENGTH = DEFINED(microbit) ? 16K : 128K
}

ENTRY(reset)

SECTIONS
{
  .text : { LONG(ORIGIN(RAM) + LENGTH(RAM)) KEEP(*(.vectors)) *(.text*) } > FLASH
  .rodata : { *(.rodata*) . = ALIGN(4); } > FLASH
  .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  .bss : { *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
  data_image = LOADADDR(.data);
}
