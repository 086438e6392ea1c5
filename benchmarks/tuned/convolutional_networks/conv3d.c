// A video network's 3x3x3 convolution with a leaky ReLU, channels last, without padding.
void conv3d(long height, long width, long frames, long channels, long filters,
            float x[restrict frames + 2][height + 2][width + 2][channels],
            float w[restrict 3][3][3][channels][filters],
            float out[restrict frames][height][width][filters]) {
  for (long t = 0; t < frames; t++)
    for (long i = 0; i < height; i++)
      for (long j = 0; j < width; j++)
        for (long f = 0; f < filters; f++) {
          float sum = 0;
          for (long a = 0; a < 3; a++)
            for (long b = 0; b < 3; b++)
              for (long c = 0; c < 3; c++)
                for (long k = 0; k < channels; k++)
                  sum += x[t + a][i + b][j + c][k] * w[a][b][c][k][f];
          out[t][i][j][f] = sum > 0 ? sum : 0.1f * sum;
        }
}
