// The cheapest path to each cell of a grid, with moves to the right and down only.
static int min(int a, int b) { return a < b ? a : b; }

void cheapest_path(long rows, long columns, int cost[restrict rows][columns],
                   int best[restrict rows][columns]) {
  best[0][0] = cost[0][0];
  for (long j = 1; j < columns; j++)
    best[0][j] = best[0][j - 1] + cost[0][j];
  for (long i = 1; i < rows; i++) {
    best[i][0] = best[i - 1][0] + cost[i][0];
    for (long j = 1; j < columns; j++)
      best[i][j] = min(best[i - 1][j], best[i][j - 1]) + cost[i][j];
  }
}
