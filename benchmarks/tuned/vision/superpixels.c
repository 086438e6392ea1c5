// SLIC superpixels: each interleaved Lab pixel joins the nearest of the centres in nine grid cells.
void superpixels(long rows, long columns, float compactness,
                 unsigned char lab[restrict 16 * rows][16 * columns][3],
                 float colour[restrict rows][columns][3], float offset[restrict rows][columns][2],
                 int label[restrict 16 * rows][16 * columns]) {
  for (long y = 0; y < 16 * rows; y++)
    for (long x = 0; x < 16 * columns; x++) {
      float least = 1e30f;
      int nearest = 0;
      for (long i = -1; i <= 1; i++)
        for (long j = -1; j <= 1; j++) {
          long row = y / 16 + i, column = x / 16 + j;
          if (row >= 0 && row < rows && column >= 0 && column < columns) {
            float dy = 16 * row + offset[row][column][0] - y;
            float dx = 16 * column + offset[row][column][1] - x;
            float distance = compactness * (dy * dy + dx * dx);
            for (long c = 0; c < 3; c++) {
              float difference = lab[y][x][c] - colour[row][column][c];
              distance += difference * difference;
            }
            if (distance < least) {
              least = distance;
              nearest = row * columns + column;
            }
          }
        }
      label[y][x] = nearest;
    }
}
