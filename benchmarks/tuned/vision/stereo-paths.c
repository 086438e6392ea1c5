// Semi-global stereo matching: the path costs from left to right, for each disparity, in 16 bits.
static int min(int a, int b) { return a < b ? a : b; }

void stereo_paths(long height, long width, long disparities, int slight, int steep,
                  unsigned char cost[restrict height][width][disparities],
                  short path[restrict height][width][disparities]) {
  for (long y = 0; y < height; y++) {
    for (long d = 0; d < disparities; d++)
      path[y][0][d] = cost[y][0][d];
    for (long x = 1; x < width; x++) {
      int least = 32767;
      for (long d = 0; d < disparities; d++)
        least = min(least, path[y][x - 1][d]);
      for (long d = 0; d < disparities; d++) {
        int best = min(path[y][x - 1][d], least + steep);
        if (d > 0)
          best = min(best, path[y][x - 1][d - 1] + slight);
        if (d < disparities - 1)
          best = min(best, path[y][x - 1][d + 1] + slight);
        path[y][x][d] = cost[y][x][d] + best - least;
      }
    }
  }
}
