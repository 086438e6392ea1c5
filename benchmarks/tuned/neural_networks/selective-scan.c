// A state-space layer's selective scan: a few decaying states per channel, driven by the tokens.
#include <math.h>

void selective_scan(long tokens, long channels, long states, float x[restrict tokens][channels],
                    float delta[restrict tokens][channels], float A[restrict channels][states],
                    float B[restrict tokens][states], float C[restrict tokens][states],
                    float h[restrict channels][states], float y[restrict tokens][channels]) {
  for (long t = 0; t < tokens; t++)
    for (long c = 0; c < channels; c++) {
      float dt = delta[t][c], sum = 0;
      for (long s = 0; s < states; s++) {
        h[c][s] = expf(dt * A[c][s]) * h[c][s] + dt * B[t][s] * x[t][c];
        sum += C[t][s] * h[c][s];
      }
      y[t][c] = sum;
    }
}
