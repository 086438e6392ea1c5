// Squeeze and excitation on int8 maps, channels last: each channel is gated by the channels' means.
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void squeeze_excite(long batch, long pixels, long channels, long hidden,
                    signed char x[restrict batch][pixels][channels],
                    float down[restrict hidden][channels], float up[restrict channels][hidden],
                    int total[restrict channels], float code[restrict hidden],
                    short gate[restrict channels],
                    signed char y[restrict batch][pixels][channels]) {
  for (long n = 0; n < batch; n++) {
    for (long c = 0; c < channels; c++)
      total[c] = 0;
    for (long p = 0; p < pixels; p++)
      for (long c = 0; c < channels; c++)
        total[c] += x[n][p][c];
    for (long h = 0; h < hidden; h++) {
      float sum = 0;
      for (long c = 0; c < channels; c++)
        sum += down[h][c] * total[c];
      code[h] = maxf(sum / pixels, 0);
    }
    for (long c = 0; c < channels; c++) {
      float sum = 3;
      for (long h = 0; h < hidden; h++)
        sum += up[c][h] * code[h];
      gate[c] = minf(maxf(sum, 0), 6) * (256.0f / 6);
    }
    for (long p = 0; p < pixels; p++)
      for (long c = 0; c < channels; c++)
        y[n][p][c] = (x[n][p][c] * gate[c] + 128) >> 8;
  }
}
