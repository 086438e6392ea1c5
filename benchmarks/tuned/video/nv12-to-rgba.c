// NV12 video, whose interleaved chroma has half the resolution, to interleaved 8-bit RGBA.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void nv12_to_rgba(long frames, long rows, long columns,
                  unsigned char luma[restrict frames][2 * rows][2 * columns],
                  unsigned char chroma[restrict frames][rows][columns][2],
                  unsigned char out[restrict frames][2 * rows][2 * columns][4]) {
  for (long f = 0; f < frames; f++)
    for (long y = 0; y < 2 * rows; y++)
      for (long x = 0; x < 2 * columns; x++) {
        int grey = 298 * (luma[f][y][x] - 16) + 128;
        int u = chroma[f][y / 2][x / 2][0] - 128, v = chroma[f][y / 2][x / 2][1] - 128;
        out[f][y][x][0] = min(max((grey + 409 * v) >> 8, 0), 255);
        out[f][y][x][1] = min(max((grey - 100 * u - 208 * v) >> 8, 0), 255);
        out[f][y][x][2] = min(max((grey + 516 * u) >> 8, 0), 255);
        out[f][y][x][3] = 255;
      }
}
