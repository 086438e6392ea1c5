// Sentence embeddings: the mean of the hidden states of the tokens that the mask selects.
static int max(int a, int b) { return a > b ? a : b; }

void masked_pooling(long batch, long tokens, long width,
                    float hidden[restrict batch][tokens][width], int mask[restrict batch][tokens],
                    float out[restrict batch][width]) {
  for (long b = 0; b < batch; b++) {
    int count = 0;
    for (long d = 0; d < width; d++)
      out[b][d] = 0;
    for (long t = 0; t < tokens; t++) {
      if (!mask[b][t])
        continue;
      count++;
      for (long d = 0; d < width; d++)
        out[b][d] += hidden[b][t][d];
    }
    for (long d = 0; d < width; d++)
      out[b][d] /= max(count, 1);
  }
}
