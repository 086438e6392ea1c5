// The cheapest order in which to multiply a chain of matrices, and where to split each part.
void matrix_chain(long n, int extent[restrict n + 1], int cost[restrict n][n],
                  int split[restrict n][n]) {
  for (long i = 0; i < n; i++)
    cost[i][i] = 0;
  for (long span = 1; span < n; span++)
    for (long i = 0; i < n - span; i++) {
      long j = i + span;
      int best = 2147483647, where = 0;
      for (long k = i; k < j; k++) {
        int total = cost[i][k] + cost[k + 1][j] + extent[i] * extent[k + 1] * extent[j + 1];
        if (total < best) {
          best = total;
          where = k;
        }
      }
      cost[i][j] = best;
      split[i][j] = where;
    }
}
