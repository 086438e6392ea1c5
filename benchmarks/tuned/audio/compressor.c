// A compressor on interleaved 16-bit tracks: an envelope with attack and release sets each gain.
#include <math.h>

void compressor(long samples, long tracks, float attack, float release, float knee,
                short in[restrict samples][tracks], float envelope[restrict tracks],
                short out[restrict samples][tracks]) {
  for (long t = 0; t < samples; t++)
    for (long c = 0; c < tracks; c++) {
      float x = in[t][c], level = envelope[c];
      level += (fabsf(x) > level ? attack : release) * (fabsf(x) - level);
      envelope[c] = level;
      float gain = 1;
      if (level > knee)
        gain = (knee + 0.25f * (level - knee)) / level;
      out[t][c] = x * gain;
    }
}
