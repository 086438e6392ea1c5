// Bahdanau's additive attention: a tanh layer scores each source word, and the scores weigh them.
#include <math.h>

void additive_attention(long targets, long sources, long hidden, long features,
                        float query[restrict targets][hidden], float key[restrict sources][hidden],
                        float probe[restrict hidden], float value[restrict sources][features],
                        float weight[restrict targets][sources],
                        float context[restrict targets][features]) {
  for (long t = 0; t < targets; t++) {
    float total = 0.0f;
    for (long s = 0; s < sources; s++) {
      float score = 0.0f;
      for (long h = 0; h < hidden; h++)
        score += probe[h] * tanhf(query[t][h] + key[s][h]);
      weight[t][s] = expf(score);
      total += weight[t][s];
    }
    for (long s = 0; s < sources; s++)
      weight[t][s] /= total;
    for (long f = 0; f < features; f++) {
      float sum = 0.0f;
      for (long s = 0; s < sources; s++)
        sum += weight[t][s] * value[s][f];
      context[t][f] = sum;
    }
  }
}
