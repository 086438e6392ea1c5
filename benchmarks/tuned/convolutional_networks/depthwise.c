// A depthwise 3x3 convolution, channels last, clamped to [0, 6].
static float min(float a, float b) { return a < b ? a : b; }
static float max(float a, float b) { return a > b ? a : b; }

void depthwise(long batch, long h, long w, long channels,
               float in[restrict batch][h + 2][w + 2][channels],
               float weights[restrict 3][3][channels], float bias[restrict channels],
               float out[restrict batch][h][w][channels]) {
  for (long b = 0; b < batch; b++)
    for (long y = 0; y < h; y++)
      for (long x = 0; x < w; x++)
        for (long c = 0; c < channels; c++) {
          float sum = bias[c];
          for (long ky = 0; ky < 3; ky++)
            for (long kx = 0; kx < 3; kx++)
              sum += in[b][y + ky][x + kx][c] * weights[ky][kx][c];
          out[b][y][x][c] = min(max(sum, 0.0f), 6.0f);
        }
}
