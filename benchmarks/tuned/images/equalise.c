// Histogram equalisation of each channel of an interleaved 8-bit RGB image.
void equalise(long height, long width, unsigned char in[restrict height][width][3],
              int count[restrict 3][256], unsigned char table[restrict 3][256],
              unsigned char out[restrict height][width][3]) {
  for (long c = 0; c < 3; c++)
    for (long level = 0; level < 256; level++)
      count[c][level] = 0;
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      for (long c = 0; c < 3; c++)
        count[c][in[y][x][c]] += 1;
  float scale = 255.0f / (height * width);
  for (long c = 0; c < 3; c++) {
    int below = 0;
    for (long level = 0; level < 256; level++) {
      below += count[c][level];
      table[c][level] = (int)(below * scale + 0.5f);
    }
  }
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      for (long c = 0; c < 3; c++)
        out[y][x][c] = table[c][in[y][x][c]];
}
