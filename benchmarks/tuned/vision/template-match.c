// Template matching by normalised cross-correlation. The patch has zero mean and unit norm.
#include <math.h>

void template_match(long height, long width, long rows, long columns,
                    float image[restrict height + rows - 1][width + columns - 1],
                    float patch[restrict rows][columns], float score[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      float sum = 0, squares = 0, cross = 0;
      for (long r = 0; r < rows; r++)
        for (long c = 0; c < columns; c++) {
          float pixel = image[y + r][x + c];
          sum += pixel;
          squares += pixel * pixel;
          cross += pixel * patch[r][c];
        }
      score[y][x] = cross / sqrtf(squares - sum * sum / ((float)rows * columns) + 1e-6f);
    }
}
