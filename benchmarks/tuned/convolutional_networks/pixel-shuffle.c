// A super-resolution head in int8: a 1x1 convolution whose twelve outputs become 2x2 RGB pixels.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void pixel_shuffle(long height, long width, long channels,
                   signed char in[restrict height][width][channels],
                   signed char weight[restrict 12][channels], int bias[restrict 12],
                   unsigned char rgb[restrict 2 * height][2 * width][3]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      for (long c = 0; c < 3; c++)
        for (long dy = 0; dy < 2; dy++)
          for (long dx = 0; dx < 2; dx++) {
            long filter = 4 * c + 2 * dy + dx;
            int sum = bias[filter];
            for (long k = 0; k < channels; k++)
              sum += in[y][x][k] * weight[filter][k];
            rgb[2 * y + dy][2 * x + dx][c] = min(max(((sum + 128) >> 8) + 128, 0), 255);
          }
}
