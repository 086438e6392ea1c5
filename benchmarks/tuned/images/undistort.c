// Lens undistortion of an 8-bit image by a radial model, sampled bilinearly and black outside.
void undistort(long height, long width, float k1, float k2, float focal,
               unsigned char in[restrict height][width],
               unsigned char out[restrict height][width]) {
  float cx = 0.5f * width, cy = 0.5f * height, inverse = 1 / focal;
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      float u = (x - cx) * inverse, v = (y - cy) * inverse, r2 = u * u + v * v;
      float stretch = focal * (1 + r2 * (k1 + r2 * k2));
      float sx = cx + u * stretch, sy = cy + v * stretch, value = 0;
      if (sx >= 0 && sx < width - 1 && sy >= 0 && sy < height - 1) {
        int i = (int)sy, j = (int)sx;
        float fy = sy - i, fx = sx - j;
        float top = in[i][j] + fx * (in[i][j + 1] - in[i][j]);
        float bottom = in[i + 1][j] + fx * (in[i + 1][j + 1] - in[i + 1][j]);
        value = top + fy * (bottom - top);
      }
      out[y][x] = value + 0.5f;
    }
}
