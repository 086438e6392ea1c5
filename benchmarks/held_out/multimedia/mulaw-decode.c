// Expands G.711 mu-law bytes to 16-bit samples.
#include <stdint.h>

void mulaw_decode(long n, uint8_t in[restrict n], int16_t out[restrict n]) {
  for (long i = 0; i < n; i++) {
    int code = in[i] ^ 255;
    int exponent = (code >> 4) & 7;
    int magnitude = ((((code & 15) << 3) + 132) << exponent) - 132;
    out[i] = code & 128 ? -magnitude : magnitude;
  }
}
