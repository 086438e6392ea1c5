// The most base pairs that each stretch of an RNA sequence can form. Bases pair if they sum to 3.
static int max(int a, int b) { return a >= b ? a : b; }

void nussinov(long n, signed char seq[restrict n], int table[restrict n][n]) {
  for (long i = n - 1; i >= 0; i--)
    for (long j = i + 1; j < n; j++) {
      if (j - 1 >= 0)
        table[i][j] = max(table[i][j], table[i][j - 1]);
      if (i + 1 < n)
        table[i][j] = max(table[i][j], table[i + 1][j]);
      if (j - 1 >= 0 && i + 1 < n) {
        if (i < j - 1)
          table[i][j] = max(table[i][j], table[i + 1][j - 1] + (seq[i] + seq[j] == 3 ? 1 : 0));
        else
          table[i][j] = max(table[i][j], table[i + 1][j - 1]);
      }
      for (long k = i + 1; k < j; k++)
        table[i][j] = max(table[i][j], table[i][k] + table[k + 1][j]);
    }
}
