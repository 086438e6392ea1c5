// A video codec's half-pixel prediction: six taps along the rows into 16 bits, then six downwards.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void half_pixel(long frames, long height, long width,
                unsigned char in[restrict frames][height + 5][width + 5],
                short across[restrict height + 5][width],
                unsigned char out[restrict frames][height][width]) {
  for (long f = 0; f < frames; f++) {
    for (long y = 0; y < height + 5; y++)
      for (long x = 0; x < width; x++)
        across[y][x] = in[f][y][x] + in[f][y][x + 5] - 5 * (in[f][y][x + 1] + in[f][y][x + 4]) +
                       20 * (in[f][y][x + 2] + in[f][y][x + 3]);
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        int sum = across[y][x] + across[y + 5][x] - 5 * (across[y + 1][x] + across[y + 4][x]) +
                  20 * (across[y + 2][x] + across[y + 3][x]);
        out[f][y][x] = min(max((sum + 512) >> 10, 0), 255);
      }
  }
}
