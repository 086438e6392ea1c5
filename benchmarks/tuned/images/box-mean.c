// The summed-area table of an 8-bit image, and from it the mean of each 9x9 box.
void box_mean(long height, long width, unsigned char in[restrict height][width],
              int table[restrict height + 1][width + 1],
              unsigned char out[restrict height - 8][width - 8]) {
  for (long y = 0; y < height; y++) {
    int row = 0;
    for (long x = 0; x < width; x++) {
      row += in[y][x];
      table[y + 1][x + 1] = table[y][x + 1] + row;
    }
  }
  for (long y = 0; y < height - 8; y++)
    for (long x = 0; x < width - 8; x++)
      out[y][x] = (table[y + 9][x + 9] - table[y][x + 9] - table[y + 9][x] + table[y][x]) / 81;
}
