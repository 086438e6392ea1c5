// RMS normalisation of each attention head, then the rotary position embedding of adjacent pairs.
#include <math.h>

void rotary(long tokens, long heads, long pairs, float gain[restrict 2 * pairs],
            float turn[restrict tokens][pairs][2], float q[restrict tokens][heads][2 * pairs]) {
  for (long t = 0; t < tokens; t++)
    for (long h = 0; h < heads; h++) {
      float squares = 0;
      for (long i = 0; i < 2 * pairs; i++)
        squares += q[t][h][i] * q[t][h][i];
      float scale = 1 / sqrtf(squares / (2 * pairs) + 1e-6f);
      for (long i = 0; i < pairs; i++) {
        float a = q[t][h][2 * i] * scale * gain[2 * i];
        float b = q[t][h][2 * i + 1] * scale * gain[2 * i + 1];
        q[t][h][2 * i] = a * turn[t][i][0] - b * turn[t][i][1];
        q[t][h][2 * i + 1] = a * turn[t][i][1] + b * turn[t][i][0];
      }
    }
}
