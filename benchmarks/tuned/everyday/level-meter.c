// The peak and RMS level of each block of audio samples.
#include <math.h>

void level_meter(long blocks, long length, float x[restrict blocks][length],
                 float peaks[restrict blocks], float rms[restrict blocks]) {
  for (long b = 0; b < blocks; b++) {
    float peak = 0, energy = 0;
    for (long i = 0; i < length; i++) {
      float sample = x[b][i];
      if (fabsf(sample) > peak)
        peak = fabsf(sample);
      energy += sample * sample;
    }
    peaks[b] = peak;
    rms[b] = sqrtf(energy / length);
  }
}
