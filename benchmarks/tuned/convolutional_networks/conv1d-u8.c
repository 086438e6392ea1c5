// A quantised 1-D convolution of width 5 at stride 2, channels last, with a scale for each filter.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void conv1d_u8(long length, long filters, long channels, int zero,
               unsigned char in[restrict 2 * length + 3][channels],
               signed char weights[restrict filters][5][channels], int bias[restrict filters],
               float scale[restrict filters], unsigned char out[restrict length][filters]) {
  for (long t = 0; t < length; t++)
    for (long f = 0; f < filters; f++) {
      int sum = bias[f];
      for (long k = 0; k < 5; k++)
        for (long c = 0; c < channels; c++)
          sum += (in[2 * t + k][c] - zero) * weights[f][k][c];
      out[t][f] = min(max((int)(sum * scale[f]) + zero, 0), 255);
    }
}
