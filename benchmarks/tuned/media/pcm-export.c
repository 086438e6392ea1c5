// Converts planar float audio to interleaved 16-bit PCM, with clipping.
#include <stdint.h>

void pcm_export(long frames, long channels, float in[restrict channels][frames],
                int16_t out[restrict frames][channels]) {
  for (long i = 0; i < frames; i++)
    for (long c = 0; c < channels; c++) {
      float sample = in[c][i];
      if (sample > 1)
        sample = 1;
      if (sample < -1)
        sample = -1;
      out[i][c] = (int16_t)(sample * 32767);
    }
}
