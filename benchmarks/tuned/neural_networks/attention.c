// Causal self-attention: each token attends to itself and to those before it.
#include <math.h>

void attention(long heads, long tokens, long depth, float scale,
               float Q[restrict heads][tokens][depth], float K[restrict heads][tokens][depth],
               float V[restrict heads][tokens][depth], float weight[restrict tokens],
               float out[restrict heads][tokens][depth]) {
  for (long h = 0; h < heads; h++)
    for (long i = 0; i < tokens; i++) {
      float top = -1e30f;
      for (long j = 0; j <= i; j++) {
        float dot = 0;
        for (long d = 0; d < depth; d++)
          dot += Q[h][i][d] * K[h][j][d];
        float score = dot * scale;
        weight[j] = score;
        top = score > top ? score : top;
      }
      float total = 0;
      for (long j = 0; j <= i; j++) {
        weight[j] = expf(weight[j] - top);
        total += weight[j];
      }
      for (long d = 0; d < depth; d++) {
        float sum = 0;
        for (long j = 0; j <= i; j++)
          sum += weight[j] * V[h][j][d];
        out[h][i][d] = sum / total;
      }
    }
}
