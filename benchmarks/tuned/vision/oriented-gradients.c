// Histograms of oriented gradients: each pixel of an 8x8 cell votes for one of nine directions.
#include <math.h>

void oriented_gradients(long rows, long columns,
                        unsigned char image[restrict 8 * rows + 2][8 * columns + 2],
                        float direction[restrict 9][2],
                        float histogram[restrict rows][columns][9]) {
  for (long r = 0; r < rows; r++)
    for (long c = 0; c < columns; c++) {
      for (long b = 0; b < 9; b++)
        histogram[r][c][b] = 0.0f;
      for (long i = 0; i < 8; i++)
        for (long j = 0; j < 8; j++) {
          long y = 8 * r + i + 1, x = 8 * c + j + 1;
          float across = image[y][x + 1] - image[y][x - 1];
          float down = image[y + 1][x] - image[y - 1][x];
          float best = 0.0f;
          int bin = 0;
          for (long b = 0; b < 9; b++) {
            float along = fabsf(direction[b][0] * across + direction[b][1] * down);
            if (along > best) {
              best = along;
              bin = b;
            }
          }
          histogram[r][c][bin] += sqrtf(across * across + down * down);
        }
    }
}
