// A table-driven CRC-32 of a buffer.
#include <stdint.h>

void crc32(long n, uint8_t data[restrict n], uint32_t table[restrict 256],
           uint32_t result[restrict 1]) {
  uint32_t crc = 0xffffffffu;
  for (long i = 0; i < n; i++)
    crc = table[(crc ^ data[i]) & 255] ^ (crc >> 8);
  result[0] = ~crc;
}
