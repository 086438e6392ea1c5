// The next mipmap level of an RGBA texture: the rounded mean of each 2x2 block.
#include <stdint.h>

void mipmap(long height, long width, uint8_t in[restrict 2 * height][2 * width][4],
            uint8_t out[restrict height][width][4]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      for (long c = 0; c < 4; c++) {
        int top = in[2 * y][2 * x][c] + in[2 * y][2 * x + 1][c];
        int bottom = in[2 * y + 1][2 * x][c] + in[2 * y + 1][2 * x + 1][c];
        out[y][x][c] = (top + bottom + 2) >> 2;
      }
}
