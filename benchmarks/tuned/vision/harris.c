// Harris's corner response: image gradients, then their structure tensor over 3x3 pixels.
void harris(long height, long width, float k, float image[restrict height + 4][width + 4],
            float gx[restrict height + 2][width + 2], float gy[restrict height + 2][width + 2],
            float response[restrict height][width]) {
  for (long y = 0; y < height + 2; y++)
    for (long x = 0; x < width + 2; x++) {
      gx[y][x] = 0.5f * (image[y + 1][x + 2] - image[y + 1][x]);
      gy[y][x] = 0.5f * (image[y + 2][x + 1] - image[y][x + 1]);
    }
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      float xx = 0, xy = 0, yy = 0;
      for (long i = 0; i < 3; i++)
        for (long j = 0; j < 3; j++) {
          float a = gx[y + i][x + j], b = gy[y + i][x + j];
          xx += a * a;
          xy += a * b;
          yy += b * b;
        }
      float trace = xx + yy;
      response[y][x] = xx * yy - xy * xy - k * trace * trace;
    }
}
