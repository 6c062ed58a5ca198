/* The STM32F405. The model file lies in the flash after the firmware. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 64K
  RAM : ORIGIN = 0x20000000, LENGTH = 128K
}

MODEL_FILE = ORIGIN(FLASH) + LENGTH(FLASH);
