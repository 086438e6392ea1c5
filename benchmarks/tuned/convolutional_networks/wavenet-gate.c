// A WaveNet layer: a causal convolution of two taps eight samples apart, gated by a sigmoid.
#include <math.h>

void wavenet_gate(long samples, long channels, long filters,
                  float in[restrict channels][samples + 8],
                  float filter[restrict filters][channels][2],
                  float gate[restrict filters][channels][2], float out[restrict filters][samples]) {
  for (long f = 0; f < filters; f++)
    for (long t = 0; t < samples; t++) {
      float signal = 0, opening = 0;
      for (long c = 0; c < channels; c++)
        for (long k = 0; k < 2; k++) {
          signal += filter[f][c][k] * in[c][t + 8 * k];
          opening += gate[f][c][k] * in[c][t + 8 * k];
        }
      out[f][t] = tanhf(signal) / (1 + expf(-opening));
    }
}
