// The Adler-32 checksum of each block of a file, for blocks of up to 5552 bytes.
#include <stdint.h>

void adler32(long blocks, long length, uint8_t data[restrict blocks][length],
             uint32_t checksums[restrict blocks]) {
  for (long k = 0; k < blocks; k++) {
    uint32_t a = 1, b = 0;
    for (long i = 0; i < length; i++) {
      a += data[k][i];
      b += a;
    }
    checksums[k] = ((b % 65521) << 16) | (a % 65521);
  }
}
