// The census transform of an 8-bit image: a bit for each of 5x5 pixels that is below their centre.
void census(long height, long width, unsigned char in[restrict height + 4][width + 4],
            unsigned code[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int centre = in[y + 2][x + 2];
      unsigned word = 0;
      for (long i = 0; i < 5; i++)
        for (long j = 0; j < 5; j++)
          word = (word << 1) | (in[y + i][x + j] < centre);
      code[y][x] = word;
    }
}
