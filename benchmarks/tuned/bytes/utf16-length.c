// The number of UTF-16 code units that a UTF-8 text needs.
#include <stdint.h>

void utf16_length(long n, uint8_t text[restrict n], int64_t result[restrict 1]) {
  int64_t units = 0;
  for (long i = 0; i < n; i++) {
    if ((text[i] & 0xc0) != 0x80)
      units++;
    if (text[i] >= 0xf0)
      units++;
  }
  result[0] = units;
}
