// The length of the longest increasing subsequence that ends at each item of each 16-bit series.
static int max(int a, int b) { return a > b ? a : b; }

void longest_increasing(long series, long n, short x[restrict series][n],
                        short length[restrict series][n], int longest[restrict series]) {
  for (long s = 0; s < series; s++) {
    int overall = 0;
    for (long i = 0; i < n; i++) {
      int best = 0;
      for (long j = 0; j < i; j++)
        if (x[s][j] < x[s][i])
          best = max(best, length[s][j]);
      length[s][i] = best + 1;
      overall = max(overall, best + 1);
    }
    longest[s] = overall;
  }
}
