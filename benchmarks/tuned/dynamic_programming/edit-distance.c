// The Levenshtein distances between all prefixes of two strings.
static int min(int a, int b) { return a < b ? a : b; }

void edit_distance(long m, long n, unsigned char a[restrict m], unsigned char b[restrict n],
                   int table[restrict m + 1][n + 1]) {
  for (long i = 0; i <= m; i++)
    table[i][0] = i;
  for (long j = 0; j <= n; j++)
    table[0][j] = j;
  for (long i = 1; i <= m; i++)
    for (long j = 1; j <= n; j++) {
      int cost = a[i - 1] == b[j - 1] ? 0 : 1;
      table[i][j] = min(min(table[i - 1][j] + 1, table[i][j - 1] + 1), table[i - 1][j - 1] + cost);
    }
}
