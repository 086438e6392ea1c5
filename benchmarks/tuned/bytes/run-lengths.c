// Run-length encoding of a mask into pairs of a count and a value.
#include <stdint.h>

void run_lengths(long n, uint8_t in[restrict n], uint8_t out[restrict 2 * n],
                 int result[restrict 1]) {
  long i = 0, length = 0;
  while (i < n) {
    int run = 1;
    while (i + run < n && run < 255 && in[i + run] == in[i])
      run++;
    out[length++] = run;
    out[length++] = in[i];
    i += run;
  }
  result[0] = length;
}
