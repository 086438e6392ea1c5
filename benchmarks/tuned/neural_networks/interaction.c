// A recommender's feature interaction: the dot product of each pair of a sample's embeddings.
void interaction(long batch, long features, long width, float x[restrict batch][features][width],
                 float pair[restrict batch][features][features]) {
  for (long n = 0; n < batch; n++)
    for (long i = 1; i < features; i++)
      for (long j = 0; j < i; j++) {
        float sum = 0;
        for (long k = 0; k < width; k++)
          sum += x[n][i][k] * x[n][j][k];
        pair[n][i][j] = sum;
      }
}
