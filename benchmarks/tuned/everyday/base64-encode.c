// Base64 encoding: each group of three bytes becomes four characters.
#include <stdint.h>

void base64_encode(long groups, uint8_t in[restrict 3 * groups], char alphabet[restrict 64],
                   char out[restrict 4 * groups]) {
  for (long i = 0; i < groups; i++) {
    uint32_t bits = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    out[4 * i] = alphabet[bits >> 18];
    out[4 * i + 1] = alphabet[(bits >> 12) & 63];
    out[4 * i + 2] = alphabet[(bits >> 6) & 63];
    out[4 * i + 3] = alphabet[bits & 63];
  }
}
