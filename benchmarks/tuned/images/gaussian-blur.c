// A separable 5x5 binomial blur of an 8-bit image: along the rows, then down the columns.
void gaussian_blur(long h, long w, unsigned char in[restrict h][w],
                   unsigned short rows[restrict h][w], unsigned char out[restrict h][w]) {
  for (long y = 0; y < h; y++)
    for (long x = 2; x < w - 2; x++)
      rows[y][x] = in[y][x - 2] + 4 * in[y][x - 1] + 6 * in[y][x] + 4 * in[y][x + 1] + in[y][x + 2];
  for (long y = 2; y < h - 2; y++)
    for (long x = 2; x < w - 2; x++) {
      int sum = rows[y - 2][x] + 4 * rows[y - 1][x] + 6 * rows[y][x] + 4 * rows[y + 1][x] +
                rows[y + 2][x];
      out[y][x] = (sum + 128) >> 8;
    }
}
