// The envelope of a radio signal from interleaved 16-bit I and Q samples.
#include <math.h>
#include <stdint.h>

void iq_magnitude(long n, int16_t iq[restrict 2 * n], float envelope[restrict n]) {
  for (long k = 0; k < n; k++) {
    float real = iq[2 * k] / 2048.0f, imaginary = iq[2 * k + 1] / 2048.0f;
    envelope[k] = sqrtf(real * real + imaginary * imaginary);
  }
}
