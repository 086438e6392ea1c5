// Causal linear attention: each head keeps a decaying sum of its keys' and values' outer products.
void linear_attention(long tokens, long heads, long width,
                      float query[restrict tokens][heads][width],
                      float key[restrict tokens][heads][width],
                      float value[restrict tokens][heads][width], float decay[restrict heads],
                      float state[restrict heads][width][width],
                      float out[restrict tokens][heads][width]) {
  for (long t = 0; t < tokens; t++)
    for (long h = 0; h < heads; h++) {
      for (long i = 0; i < width; i++)
        for (long j = 0; j < width; j++)
          state[h][i][j] = decay[h] * state[h][i][j] + key[t][h][i] * value[t][h][j];
      for (long j = 0; j < width; j++) {
        float sum = 0.0f;
        for (long i = 0; i < width; i++)
          sum += query[t][h][i] * state[h][i][j];
        out[t][h][j] = sum;
      }
    }
}
