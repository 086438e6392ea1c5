// The gradient of a 3x3 convolution's weights, channels last, with bounds tests for the padding.
void conv_gradient(long height, long width, long channels, long filters,
                   float in[restrict height][width][channels],
                   float upstream[restrict height][width][filters],
                   float gradient[restrict 3][3][channels][filters]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      for (long ky = 0; ky < 3; ky++)
        for (long kx = 0; kx < 3; kx++) {
          long row = y + ky - 1, column = x + kx - 1;
          if (row >= 0 && row < height && column >= 0 && column < width)
            for (long c = 0; c < channels; c++)
              for (long f = 0; f < filters; f++)
                gradient[ky][kx][c][f] += in[row][column][c] * upstream[y][x][f];
        }
}
