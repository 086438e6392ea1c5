// Texture compression of RGBA: two end colours per 4x4 block, and two bits to place each pixel.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void texture_blocks(long rows, long columns, unsigned char image[restrict 4 * rows][4 * columns][4],
                    unsigned char ends[restrict rows][columns][2][3],
                    unsigned codes[restrict rows][columns]) {
  for (long r = 0; r < rows; r++)
    for (long c = 0; c < columns; c++) {
      for (long k = 0; k < 3; k++) {
        int low = 255, high = 0;
        for (long i = 0; i < 4; i++)
          for (long j = 0; j < 4; j++) {
            low = min(low, image[4 * r + i][4 * c + j][k]);
            high = max(high, image[4 * r + i][4 * c + j][k]);
          }
        ends[r][c][0][k] = low;
        ends[r][c][1][k] = high;
      }
      unsigned packed = 0;
      for (long i = 0; i < 4; i++)
        for (long j = 0; j < 4; j++) {
          int along = 0, length = 0;
          for (long k = 0; k < 3; k++) {
            int axis = ends[r][c][1][k] - ends[r][c][0][k];
            along += axis * (image[4 * r + i][4 * c + j][k] - ends[r][c][0][k]);
            length += axis * axis;
          }
          int code = (6 * along > length) + (2 * along > length) + (6 * along > 5 * length);
          packed = packed << 2 | code;
        }
      codes[r][c] = packed;
    }
}
