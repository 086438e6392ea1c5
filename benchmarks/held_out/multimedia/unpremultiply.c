// Converts premultiplied RGBA pixels to straight alpha, rounded and clamped to 255.
#include <stdint.h>

void unpremultiply(long height, long width, uint8_t in[restrict height][width][4],
                   uint8_t out[restrict height][width][4]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int alpha = in[y][x][3];
      float scale = alpha > 0 ? 255.0f / alpha : 0.0f;
      for (long c = 0; c < 3; c++) {
        int value = (int)(in[y][x][c] * scale + 0.5f);
        out[y][x][c] = value > 255 ? 255 : value;
      }
      out[y][x][3] = alpha;
    }
}
