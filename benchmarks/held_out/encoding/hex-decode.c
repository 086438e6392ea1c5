// Converts pairs of hexadecimal digits to bytes, without validation.
#include <stdint.h>

void hex_decode(long n, uint8_t text[restrict 2 * n], uint8_t out[restrict n]) {
  for (long i = 0; i < n; i++) {
    int high = text[2 * i], low = text[2 * i + 1];
    high = high <= '9' ? high - '0' : (high | 32) - 'a' + 10;
    low = low <= '9' ? low - '0' : (low | 32) - 'a' + 10;
    out[i] = high * 16 + low;
  }
}
