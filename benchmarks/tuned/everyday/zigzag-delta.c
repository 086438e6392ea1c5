// Delta encoding of 64-bit timestamps, with the sign moved to the lowest bit.
#include <stdint.h>

void zigzag_delta(long n, int64_t value[restrict n], uint64_t code[restrict n]) {
  int64_t previous = 0;
  for (long i = 0; i < n; i++) {
    int64_t delta = value[i] - previous;
    code[i] = ((uint64_t)delta << 1) ^ (delta >> 63);
    previous = value[i];
  }
}
