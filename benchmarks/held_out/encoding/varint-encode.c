// Writes unsigned integers as LEB128 variable-length integers.
#include <stdint.h>

void varint_encode(long n, uint32_t values[restrict n], uint8_t out[restrict 5 * n],
                   int64_t written[restrict 1]) {
  long position = 0;
  for (long i = 0; i < n; i++) {
    uint32_t value = values[i];
    while (value >= 128) {
      out[position++] = value | 128;
      value >>= 7;
    }
    out[position++] = value;
  }
  written[0] = position;
}
