// Bilinear resizing of an interleaved 8-bit RGB image, with the corners aligned.
static int min(int a, int b) { return a < b ? a : b; }

void bilinear_resize(long height, long width, long rows, long columns,
                     unsigned char in[restrict rows][columns][3],
                     unsigned char out[restrict height][width][3]) {
  float down = (float)(rows - 1) / (height - 1), across = (float)(columns - 1) / (width - 1);
  for (long y = 0; y < height; y++) {
    float v = y * down;
    int top = min((int)v, rows - 2);
    float fy = v - top;
    for (long x = 0; x < width; x++) {
      float u = x * across;
      int left = min((int)u, columns - 2);
      float fx = u - left;
      for (long c = 0; c < 3; c++) {
        float upper = (1 - fx) * in[top][left][c] + fx * in[top][left + 1][c];
        float lower = (1 - fx) * in[top + 1][left][c] + fx * in[top + 1][left + 1][c];
        out[y][x][c] = (int)((1 - fy) * upper + fy * lower + 0.5f);
      }
    }
  }
}
