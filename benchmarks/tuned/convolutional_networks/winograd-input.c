// Winograd's F(2x2, 3x3) input transform of each overlapping 4x4 tile, channels last.
void winograd_input(long rows, long columns, long channels,
                    float in[restrict 2 * rows + 2][2 * columns + 2][channels],
                    float half[restrict 4][4], float out[restrict 4][4][rows][columns][channels]) {
  for (long y = 0; y < rows; y++)
    for (long x = 0; x < columns; x++)
      for (long c = 0; c < channels; c++) {
        for (long j = 0; j < 4; j++) {
          float d0 = in[2 * y][2 * x + j][c], d1 = in[2 * y + 1][2 * x + j][c];
          float d2 = in[2 * y + 2][2 * x + j][c], d3 = in[2 * y + 3][2 * x + j][c];
          half[0][j] = d0 - d2;
          half[1][j] = d1 + d2;
          half[2][j] = d2 - d1;
          half[3][j] = d1 - d3;
        }
        for (long i = 0; i < 4; i++) {
          out[i][0][y][x][c] = half[i][0] - half[i][2];
          out[i][1][y][x][c] = half[i][1] + half[i][2];
          out[i][2][y][x][c] = half[i][2] - half[i][1];
          out[i][3][y][x][c] = half[i][1] - half[i][3];
        }
      }
}
