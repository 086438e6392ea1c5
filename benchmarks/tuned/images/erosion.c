// Grey-scale erosion of an 8-bit image: the least value in a square window of any size.
static int min(int a, int b) { return a < b ? a : b; }

void erosion(long height, long width, long window,
             unsigned char in[restrict height + window - 1][width + window - 1],
             unsigned char out[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int least = 255;
      for (long dy = 0; dy < window; dy++)
        for (long dx = 0; dx < window; dx++)
          least = min(least, in[y + dy][x + dx]);
      out[y][x] = least;
    }
}
