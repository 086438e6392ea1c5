// Colour grading of interleaved 8-bit RGB through a 17x17x17 table, by trilinear interpolation.
void colour_cube(long height, long width, unsigned char in[restrict height][width][3],
                 unsigned char cube[restrict 17][17][17][3],
                 unsigned char out[restrict height][width][3]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int red = in[y][x][0], green = in[y][x][1], blue = in[y][x][2];
      int r = red >> 4, g = green >> 4, b = blue >> 4;
      int fr = red & 15, fg = green & 15, fb = blue & 15;
      for (long c = 0; c < 3; c++) {
        int v00 = cube[r][g][b][c] * (16 - fb) + cube[r][g][b + 1][c] * fb;
        int v01 = cube[r][g + 1][b][c] * (16 - fb) + cube[r][g + 1][b + 1][c] * fb;
        int v10 = cube[r + 1][g][b][c] * (16 - fb) + cube[r + 1][g][b + 1][c] * fb;
        int v11 = cube[r + 1][g + 1][b][c] * (16 - fb) + cube[r + 1][g + 1][b + 1][c] * fb;
        int v0 = v00 * (16 - fg) + v01 * fg, v1 = v10 * (16 - fg) + v11 * fg;
        out[y][x][c] = (v0 * (16 - fr) + v1 * fr + 2048) >> 12;
      }
    }
}
