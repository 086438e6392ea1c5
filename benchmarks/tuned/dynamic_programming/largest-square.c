// The side of the largest clear square that ends at each cell of an 8-bit map, and each map's best.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void largest_square(long maps, long height, long width, int limit,
                    unsigned char cell[restrict maps][height][width],
                    short side[restrict maps][height + 1][width + 1], int largest[restrict maps]) {
  for (long m = 0; m < maps; m++) {
    int best = 0;
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        int here = 0;
        if (cell[m][y][x] < limit)
          here = 1 + min(side[m][y][x], min(side[m][y][x + 1], side[m][y + 1][x]));
        side[m][y + 1][x + 1] = here;
        best = max(best, here);
      }
    largest[m] = best;
  }
}
