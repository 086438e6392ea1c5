// A recommender's embedding bags: sums of 8-bit table rows, each with its own scale and offset.
void embedding_bag(long bags, long picks, long features, long rows, int ids[restrict bags][picks],
                   unsigned char table[restrict rows][features], float scale[restrict rows],
                   float offset[restrict rows], float out[restrict bags][features]) {
  for (long b = 0; b < bags; b++) {
    for (long f = 0; f < features; f++)
      out[b][f] = 0;
    for (long p = 0; p < picks; p++) {
      long row = ids[b][p];
      for (long f = 0; f < features; f++)
        out[b][f] += scale[row] * table[row][f] + offset[row];
    }
  }
}
