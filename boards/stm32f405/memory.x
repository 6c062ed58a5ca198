/* Every STM32F4 starts with four flash sectors of 16 KiB. The application gets three of them and
   16 KiB of RAM, stack included, so it fails to link if it outgrows either. */
MEMORY
{
  FLASH    : ORIGIN = 0x08000000, LENGTH = 48K
  SETTINGS : ORIGIN = 0x0800C000, LENGTH = 16K
  STACK    : ORIGIN = 0x20000000, LENGTH = 14K
  RAM      : ORIGIN = 0x20003800, LENGTH = 2K
}

/* The stack lies below the variables: an overflow faults and cannot corrupt them. */
_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);

/* The rig record, and then the model file. */
_settings = ORIGIN(SETTINGS);
