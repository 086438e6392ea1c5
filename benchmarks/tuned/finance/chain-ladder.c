// Chain-ladder reserving: each triangle of claims is completed by its own development factors.
void chain_ladder(long triangles, long years, float claims[restrict triangles][years][years],
                  float reserve[restrict triangles]) {
  for (long n = 0; n < triangles; n++) {
    for (long d = 1; d < years; d++) {
      float before = 0, after = 0;
      for (long y = 0; y < years - d; y++) {
        before += claims[n][y][d - 1];
        after += claims[n][y][d];
      }
      float factor = after / before;
      for (long y = years - d; y < years; y++)
        claims[n][y][d] = claims[n][y][d - 1] * factor;
    }
    float total = 0;
    for (long y = 0; y < years; y++)
      total += claims[n][y][years - 1] - claims[n][y][years - 1 - y];
    reserve[n] = total;
  }
}
