/* As on a real board, but with more flash, for the simulated segment. */
MEMORY
{
  FLASH    : ORIGIN = 0x08000000, LENGTH = 64K
  SETTINGS : ORIGIN = 0x08010000, LENGTH = 16K
  STACK    : ORIGIN = 0x20000000, LENGTH = 14K
  RAM      : ORIGIN = 0x20003800, LENGTH = 2K
}

/* The stack lies below the variables: an overflow faults and cannot corrupt them. */
_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);

/* The rig record, and then the model file. */
_settings = ORIGIN(SETTINGS);
