/* Every STM32F4 starts with four flash sectors of 16 KiB. The first holds the vector table, the
   third and fourth are the settings slots, and the code follows them. The application fails to
   link if it outgrows its flash or its 16 KiB of RAM, stack included. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 64K + 96K
  STACK : ORIGIN = 0x20000000, LENGTH = 14K
  RAM   : ORIGIN = 0x20003800, LENGTH = 2K
}

/* The first and the second slot. Each holds a rig record, and then a model file. */
_settings = 0x0800C000;
_second_settings = 0x08008000;
_stext = 0x08010000;

/* The stack lies below the variables: an overflow faults and cannot corrupt them. */
_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);
