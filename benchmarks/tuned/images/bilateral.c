// A bilateral filter of an 8-bit image over 5x5 pixels, with its weights in two tables.
#include <stdlib.h>

void bilateral(long height, long width, unsigned char in[restrict height + 4][width + 4],
               float spatial[restrict 5][5], float similar[restrict 256],
               unsigned char out[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int centre = in[y + 2][x + 2];
      float sum = 0, total = 0;
      for (long i = 0; i < 5; i++)
        for (long j = 0; j < 5; j++) {
          int pixel = in[y + i][x + j];
          float weight = spatial[i][j] * similar[abs(pixel - centre)];
          sum += weight * pixel;
          total += weight;
        }
      out[y][x] = (int)(sum / total + 0.5f);
    }
}
