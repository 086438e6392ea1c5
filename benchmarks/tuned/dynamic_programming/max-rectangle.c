// The rectangle of greatest sum in a grid of int8 scores, by Kadane's scan of each band of rows.
static int max(int a, int b) { return a > b ? a : b; }

void max_rectangle(long height, long width, signed char score[restrict height][width],
                   int column[restrict width], int best[restrict height]) {
  for (long top = 0; top < height; top++) {
    int greatest = 0;
    for (long x = 0; x < width; x++)
      column[x] = 0;
    for (long bottom = top; bottom < height; bottom++) {
      for (long x = 0; x < width; x++)
        column[x] += score[bottom][x];
      int running = 0;
      for (long x = 0; x < width; x++) {
        running = max(running + column[x], 0);
        greatest = max(greatest, running);
      }
    }
    best[top] = greatest;
  }
}
