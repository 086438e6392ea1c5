// A binarised dense layer: the Hamming distance of packed signs, against each unit's threshold.
void binary_dense(long batch, long units, long words, unsigned x[restrict batch][words],
                  unsigned weight[restrict units][words], int threshold[restrict units],
                  signed char out[restrict batch][units]) {
  for (long b = 0; b < batch; b++)
    for (long u = 0; u < units; u++) {
      int differing = 0;
      for (long w = 0; w < words; w++) {
        unsigned v = x[b][w] ^ weight[u][w];
        v -= (v >> 1) & 0x55555555u;
        v = (v & 0x33333333u) + ((v >> 2) & 0x33333333u);
        differing += (((v + (v >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
      }
      out[b][u] = 32 * words - 2 * differing > threshold[u] ? 1 : -1;
    }
}
