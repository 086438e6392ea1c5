// The Kuwahara filter of an 8-bit image: the mean of whichever 3x3 quadrant varies least.
void kuwahara(long height, long width, unsigned char in[restrict height + 4][width + 4],
              unsigned char out[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int least = 2147483647, chosen = 0;
      for (long qy = 0; qy < 2; qy++)
        for (long qx = 0; qx < 2; qx++) {
          int sum = 0, squares = 0;
          for (long i = 0; i < 3; i++)
            for (long j = 0; j < 3; j++) {
              int pixel = in[y + 2 * qy + i][x + 2 * qx + j];
              sum += pixel;
              squares += pixel * pixel;
            }
          int spread = 9 * squares - sum * sum;
          if (spread < least) {
            least = spread;
            chosen = sum;
          }
        }
      out[y][x] = (chosen + 4) / 9;
    }
}
