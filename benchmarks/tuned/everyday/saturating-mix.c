// Adds a 16-bit voice to a mix bus with a Q8 gain, and saturates.
#include <stdint.h>

void saturating_mix(long n, int gain, int16_t voice[restrict n], int16_t bus[restrict n]) {
  for (long i = 0; i < n; i++) {
    int sample = bus[i] + ((voice[i] * gain) >> 8);
    if (sample > 32767)
      sample = 32767;
    else if (sample < -32768)
      sample = -32768;
    bus[i] = sample;
  }
}
