// Interleaved 8-bit RGB to three planes of BT.601 YUV, in fixed point.
void rgb_to_yuv(long h, long w, unsigned char rgb[restrict h][w][3], unsigned char Y[restrict h][w],
                unsigned char U[restrict h][w], unsigned char V[restrict h][w]) {
  for (long y = 0; y < h; y++)
    for (long x = 0; x < w; x++) {
      int r = rgb[y][x][0], g = rgb[y][x][1], b = rgb[y][x][2];
      Y[y][x] = ((66 * r + 129 * g + 25 * b + 128) >> 8) + 16;
      U[y][x] = ((-38 * r - 74 * g + 112 * b + 128) >> 8) + 128;
      V[y][x] = ((112 * r - 94 * g - 18 * b + 128) >> 8) + 128;
    }
}
