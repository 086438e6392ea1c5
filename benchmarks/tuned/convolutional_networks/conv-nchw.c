// A 3x3 convolution layer with a bias, channels first, on an input that is already padded.
void conv_nchw(long batch, long filters, long channels, long h, long w,
               float in[restrict batch][channels][h + 2][w + 2],
               float weights[restrict filters][channels][3][3], float bias[restrict filters],
               float out[restrict batch][filters][h][w]) {
  for (long b = 0; b < batch; b++)
    for (long f = 0; f < filters; f++)
      for (long y = 0; y < h; y++)
        for (long x = 0; x < w; x++) {
          float sum = bias[f];
          for (long c = 0; c < channels; c++)
            for (long ky = 0; ky < 3; ky++)
              for (long kx = 0; kx < 3; kx++)
                sum += in[b][c][y + ky][x + kx] * weights[f][c][ky][kx];
          out[b][f][y][x] = sum;
        }
}
