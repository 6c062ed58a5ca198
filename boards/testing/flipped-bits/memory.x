/* The STM32F405. The host fills the fourth sector, as it does for the application. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 128K
}

_stext = 0x08010000;
