// Bilinear demosaicing of a 12-bit RGGB sensor, a 2x2 cell at a time, into interleaved RGB.
void demosaic(long rows, long columns, unsigned short raw[restrict 2 * rows][2 * columns],
              unsigned short rgb[restrict 2 * rows][2 * columns][3]) {
  for (long r = 1; r < rows - 1; r++)
    for (long c = 1; c < columns - 1; c++) {
      long y = 2 * r, x = 2 * c;
      rgb[y][x][0] = raw[y][x];
      rgb[y][x][1] = (raw[y - 1][x] + raw[y + 1][x] + raw[y][x - 1] + raw[y][x + 1]) >> 2;
      rgb[y][x][2] =
          (raw[y - 1][x - 1] + raw[y - 1][x + 1] + raw[y + 1][x - 1] + raw[y + 1][x + 1]) >> 2;
      rgb[y][x + 1][0] = (raw[y][x] + raw[y][x + 2]) >> 1;
      rgb[y][x + 1][1] = raw[y][x + 1];
      rgb[y][x + 1][2] = (raw[y - 1][x + 1] + raw[y + 1][x + 1]) >> 1;
      rgb[y + 1][x][0] = (raw[y][x] + raw[y + 2][x]) >> 1;
      rgb[y + 1][x][1] = raw[y + 1][x];
      rgb[y + 1][x][2] = (raw[y + 1][x - 1] + raw[y + 1][x + 1]) >> 1;
      rgb[y + 1][x + 1][0] = (raw[y][x] + raw[y][x + 2] + raw[y + 2][x] + raw[y + 2][x + 2]) >> 2;
      rgb[y + 1][x + 1][1] =
          (raw[y][x + 1] + raw[y + 2][x + 1] + raw[y + 1][x] + raw[y + 1][x + 2]) >> 2;
      rgb[y + 1][x + 1][2] = raw[y + 1][x + 1];
    }
}
