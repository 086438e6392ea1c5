// Batch normalisation in training, channels first: statistics over the batch and the pixels.
#include <math.h>

void batch_norm(long batch, long channels, long pixels, float x[restrict batch][channels][pixels],
                float gain[restrict channels], float bias[restrict channels],
                float y[restrict batch][channels][pixels]) {
  for (long c = 0; c < channels; c++) {
    float count = batch * pixels, sum = 0, squares = 0;
    for (long n = 0; n < batch; n++)
      for (long p = 0; p < pixels; p++)
        sum += x[n][c][p];
    float mean = sum / count;
    for (long n = 0; n < batch; n++)
      for (long p = 0; p < pixels; p++) {
        float deviation = x[n][c][p] - mean;
        squares += deviation * deviation;
      }
    float scale = gain[c] / sqrtf(squares / count + 1e-5f);
    for (long n = 0; n < batch; n++)
      for (long p = 0; p < pixels; p++)
        y[n][c][p] = (x[n][c][p] - mean) * scale + bias[c];
  }
}
