// The structural similarity of two 8-bit images, over 8x8 windows that start every four pixels.
void ssim(long rows, long columns, unsigned char a[restrict 4 * rows + 4][4 * columns + 4],
          unsigned char b[restrict 4 * rows + 4][4 * columns + 4],
          float map[restrict rows][columns], double mean[restrict 1]) {
  double total = 0;
  for (long y = 0; y < rows; y++)
    for (long x = 0; x < columns; x++) {
      int sa = 0, sb = 0, squares = 0, cross = 0;
      for (long i = 0; i < 8; i++)
        for (long j = 0; j < 8; j++) {
          int p = a[4 * y + i][4 * x + j], q = b[4 * y + i][4 * x + j];
          sa += p;
          sb += q;
          squares += p * p + q * q;
          cross += p * q;
        }
      int variance = 64 * squares - sa * sa - sb * sb, covariance = 64 * cross - sa * sb;
      float above = (float)(2 * sa * sb + 26634) * (2 * covariance + 239708);
      float below = (float)(sa * sa + sb * sb + 26634) * (variance + 239708);
      map[y][x] = above / below;
      total += map[y][x];
    }
  mean[0] = total / (rows * columns);
}
