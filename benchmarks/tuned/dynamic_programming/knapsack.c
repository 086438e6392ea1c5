// The 0/1 knapsack: the best value of the first items at each capacity.
static int max(int a, int b) { return a > b ? a : b; }

void knapsack(long items, long capacity, int weight[restrict items], int value[restrict items],
              int best[restrict items + 1][capacity + 1]) {
  for (long i = 0; i < items; i++)
    for (long c = 0; c <= capacity; c++) {
      if (weight[i] <= c)
        best[i + 1][c] = max(best[i][c], best[i][c - weight[i]] + value[i]);
      else
        best[i + 1][c] = best[i][c];
    }
}
