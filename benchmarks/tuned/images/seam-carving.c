// Seam carving: the least energy of a path from the top to each pixel, and its last step.
void seam_carving(long height, long width, short energy[restrict height][width],
                  int cost[restrict height][width], signed char turn[restrict height][width]) {
  for (long x = 0; x < width; x++)
    cost[0][x] = energy[0][x];
  for (long y = 1; y < height; y++)
    for (long x = 0; x < width; x++) {
      int least = cost[y - 1][x], way = 0;
      if (x > 0) {
        if (cost[y - 1][x - 1] < least) {
          least = cost[y - 1][x - 1];
          way = -1;
        }
      }
      if (x < width - 1) {
        if (cost[y - 1][x + 1] < least) {
          least = cost[y - 1][x + 1];
          way = 1;
        }
      }
      cost[y][x] = least + energy[y][x];
      turn[y][x] = way;
    }
}
