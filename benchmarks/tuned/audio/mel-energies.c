// Log mel energies of each frame: the power of an interleaved spectrum through a filter bank.
#include <math.h>

static float maxf(float a, float b) { return a > b ? a : b; }

void mel_energies(long frames, long bins, long bands, float spectrum[restrict frames][bins][2],
                  float bank[restrict bands][bins], float power[restrict bins],
                  float mel[restrict frames][bands]) {
  for (long f = 0; f < frames; f++) {
    for (long k = 0; k < bins; k++)
      power[k] = spectrum[f][k][0] * spectrum[f][k][0] + spectrum[f][k][1] * spectrum[f][k][1];
    for (long b = 0; b < bands; b++) {
      float sum = 0;
      for (long k = 0; k < bins; k++)
        sum += bank[b][k] * power[k];
      mel[f][b] = logf(maxf(sum, 1e-10f));
    }
  }
}
