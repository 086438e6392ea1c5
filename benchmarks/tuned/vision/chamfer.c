// The 3-4 chamfer distance to the nearest dark pixel, in 16 bits, by a pass down and a pass up.
static int min(int a, int b) { return a < b ? a : b; }

void chamfer(long height, long width, int threshold, unsigned char in[restrict height][width],
             short distance[restrict height + 2][width + 2]) {
  for (long y = 1; y <= height; y++)
    for (long x = 1; x <= width; x++) {
      int best = in[y - 1][x - 1] < threshold ? 0 : 30000;
      best = min(best, min(distance[y - 1][x - 1], distance[y - 1][x + 1]) + 4);
      distance[y][x] = min(best, min(distance[y - 1][x], distance[y][x - 1]) + 3);
    }
  for (long y = height; y >= 1; y--)
    for (long x = width; x >= 1; x--) {
      int best = distance[y][x];
      best = min(best, min(distance[y + 1][x - 1], distance[y + 1][x + 1]) + 4);
      distance[y][x] = min(best, min(distance[y + 1][x], distance[y][x + 1]) + 3);
    }
}
