// Smith-Waterman scores of one query against many DNA reads, with affine gaps, a row at a time.
static int max(int a, int b) { return a > b ? a : b; }

void smith_waterman(long reads, long length, long query_length,
                    signed char bases[restrict reads][length],
                    signed char query[restrict query_length], short row[restrict query_length],
                    short gap[restrict query_length], short best[restrict reads]) {
  for (long r = 0; r < reads; r++) {
    for (long j = 0; j < query_length; j++) {
      row[j] = 0;
      gap[j] = 0;
    }
    int top = 0;
    for (long i = 0; i < length; i++) {
      int diagonal = 0, left = 0, across = 0;
      for (long j = 0; j < query_length; j++) {
        int up = row[j];
        int down = max(gap[j] - 1, up - 5);
        across = max(across - 1, left - 5);
        int pair = diagonal + (bases[r][i] == query[j] ? 2 : -3);
        left = max(max(pair, 0), max(down, across));
        gap[j] = down;
        row[j] = left;
        diagonal = up;
        top = max(top, left);
      }
    }
    best[r] = top;
  }
}
