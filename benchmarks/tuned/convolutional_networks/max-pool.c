// 3x3 max pooling at stride 2, channels first.
void max_pool(long planes, long height, long width,
              float in[restrict planes][2 * height + 1][2 * width + 1],
              float out[restrict planes][height][width]) {
  for (long p = 0; p < planes; p++)
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        float top = -1e30f;
        for (long dy = 0; dy < 3; dy++)
          for (long dx = 0; dx < 3; dx++) {
            float value = in[p][2 * y + dy][2 * x + dx];
            top = value > top ? value : top;
          }
        out[p][y][x] = top;
      }
}
