// A video decoder's deblocking filter, in place: weak steps across the edges of 8x8 blocks.
#include <stdlib.h>

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void deblocking(long rows, long columns, int alpha, int beta, int limit,
                unsigned char luma[restrict 8 * rows][8 * columns]) {
  for (long y = 0; y < 8 * rows; y++)
    for (long edge = 1; edge < columns; edge++) {
      long x = 8 * edge;
      int p1 = luma[y][x - 2], p0 = luma[y][x - 1], q0 = luma[y][x], q1 = luma[y][x + 1];
      if (abs(p0 - q0) < alpha && abs(p1 - p0) < beta && abs(q1 - q0) < beta) {
        int delta = min(max((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -limit), limit);
        luma[y][x - 1] = min(max(p0 + delta, 0), 255);
        luma[y][x] = min(max(q0 - delta, 0), 255);
      }
    }
  for (long edge = 1; edge < rows; edge++)
    for (long x = 0; x < 8 * columns; x++) {
      long y = 8 * edge;
      int p1 = luma[y - 2][x], p0 = luma[y - 1][x], q0 = luma[y][x], q1 = luma[y + 1][x];
      if (abs(p0 - q0) < alpha && abs(p1 - p0) < beta && abs(q1 - q0) < beta) {
        int delta = min(max((4 * (q0 - p0) + p1 - q1 + 4) >> 3, -limit), limit);
        luma[y - 1][x] = min(max(p0 + delta, 0), 255);
        luma[y][x] = min(max(q0 - delta, 0), 255);
      }
    }
}
