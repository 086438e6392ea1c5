// Rounds the bit patterns of finite floats to bfloat16, with ties to even.
#include <stdint.h>

void round_bfloat16(long n, uint32_t bits[restrict n], uint16_t out[restrict n]) {
  for (long i = 0; i < n; i++)
    out[i] = (bits[i] + 32767 + ((bits[i] >> 16) & 1)) >> 16;
}
