// Layer normalisation: each token gets zero mean and unit variance, then a gain and a bias.
#include <math.h>

void layer_norm(long tokens, long features, float in[restrict tokens][features],
                float gain[restrict features], float bias[restrict features],
                float out[restrict tokens][features]) {
  for (long t = 0; t < tokens; t++) {
    float mean = 0;
    for (long f = 0; f < features; f++)
      mean += in[t][f];
    mean /= features;
    float variance = 0;
    for (long f = 0; f < features; f++) {
      float centred = in[t][f] - mean;
      variance += centred * centred;
    }
    float scale = 1 / sqrtf(variance / features + 1e-5f);
    for (long f = 0; f < features; f++)
      out[t][f] = (in[t][f] - mean) * scale * gain[f] + bias[f];
  }
}
