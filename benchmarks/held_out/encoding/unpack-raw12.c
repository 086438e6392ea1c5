// Unpacks 12-bit sensor samples, stored as two in every three bytes.
#include <stdint.h>

void unpack_raw12(long pairs, uint8_t packed[restrict 3 * pairs],
                  uint16_t out[restrict 2 * pairs]) {
  for (long i = 0; i < pairs; i++) {
    int low = packed[3 * i + 2];
    out[2 * i] = (packed[3 * i] << 4) | (low & 15);
    out[2 * i + 1] = (packed[3 * i + 1] << 4) | (low >> 4);
  }
}
