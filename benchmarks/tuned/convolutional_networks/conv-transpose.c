// A transposed 4x4 convolution at stride 2, as a decoder upsamples: each input adds to a patch.
void conv_transpose(long height, long width, long channels, long filters,
                    float in[restrict channels][height][width],
                    float weight[restrict channels][filters][4][4], float bias[restrict filters],
                    float out[restrict filters][2 * height + 2][2 * width + 2]) {
  for (long f = 0; f < filters; f++) {
    for (long y = 0; y < 2 * height + 2; y++)
      for (long x = 0; x < 2 * width + 2; x++)
        out[f][y][x] = bias[f];
    for (long c = 0; c < channels; c++)
      for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++)
          for (long ky = 0; ky < 4; ky++)
            for (long kx = 0; kx < 4; kx++)
              out[f][2 * y + ky][2 * x + kx] += in[c][y][x] * weight[c][f][ky][kx];
  }
}
