// Full-search motion estimation: the offset with the least absolute difference per 16x16 block.
#include <stdlib.h>

void block_match(long rows, long columns, long window,
                 unsigned char frame[restrict 16 * rows][16 * columns],
                 unsigned char previous[restrict 16 * rows + window][16 * columns + window],
                 int motion[restrict rows][columns][2]) {
  for (long by = 0; by < rows; by++)
    for (long bx = 0; bx < columns; bx++) {
      int best = 2147483647, best_dy = 0, best_dx = 0;
      for (long dy = 0; dy < window; dy++)
        for (long dx = 0; dx < window; dx++) {
          int sad = 0;
          for (long y = 0; y < 16; y++)
            for (long x = 0; x < 16; x++)
              sad += abs(frame[16 * by + y][16 * bx + x] -
                         previous[16 * by + dy + y][16 * bx + dx + x]);
          if (sad < best) {
            best = sad;
            best_dy = dy;
            best_dx = dx;
          }
        }
      motion[by][bx][0] = best_dy;
      motion[by][bx][1] = best_dx;
    }
}
