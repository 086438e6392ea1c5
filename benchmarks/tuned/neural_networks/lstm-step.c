// One LSTM step for a batch of sequences, with a unit's four gates side by side.
#include <math.h>

void lstm_step(long batch, long units, long features, float x[restrict batch][features + units],
               float weight[restrict features + units][4 * units], float bias[restrict 4 * units],
               float gates[restrict batch][4 * units], float cell[restrict batch][units],
               float hidden[restrict batch][units]) {
  for (long b = 0; b < batch; b++)
    for (long g = 0; g < 4 * units; g++) {
      float sum = bias[g];
      for (long k = 0; k < features + units; k++)
        sum += x[b][k] * weight[k][g];
      gates[b][g] = sum;
    }
  for (long b = 0; b < batch; b++)
    for (long u = 0; u < units; u++) {
      float input = 1 / (1 + expf(-gates[b][4 * u]));
      float forget = 1 / (1 + expf(-gates[b][4 * u + 1]));
      float output = 1 / (1 + expf(-gates[b][4 * u + 2]));
      cell[b][u] = forget * cell[b][u] + input * tanhf(gates[b][4 * u + 3]);
      hidden[b][u] = output * tanhf(cell[b][u]);
    }
}
