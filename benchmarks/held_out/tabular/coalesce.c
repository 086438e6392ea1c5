// Takes each value from the first column where it is valid, and from the second otherwise.
#include <stdint.h>

void coalesce(long n, uint8_t valid[restrict n], double first[restrict n],
              double second[restrict n], double out[restrict n]) {
  for (long i = 0; i < n; i++)
    out[i] = valid[i] ? first[i] : second[i];
}
