/* The STM32F405. The host fills the flash after the first 64 KiB. */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 64K
  RAM : ORIGIN = 0x20000000, LENGTH = 128K
}
