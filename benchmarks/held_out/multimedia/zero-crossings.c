// The zero-crossing rate of each frame of speech.
#include <stdint.h>

void zero_crossings(long frames, long length, int16_t pcm[restrict frames][length],
                    float rate[restrict frames]) {
  for (long f = 0; f < frames; f++) {
    int count = 0;
    for (long i = 1; i < length; i++)
      if ((pcm[f][i] < 0) != (pcm[f][i - 1] < 0))
        count++;
    rate[f] = (float)count / (length - 1);
  }
}
