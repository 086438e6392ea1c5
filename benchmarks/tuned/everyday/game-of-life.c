// One generation of Conway's Game of Life on the interior of a grid.
#include <stdint.h>

void game_of_life(long height, long width, uint8_t cell[restrict height][width],
                  uint8_t next[restrict height][width]) {
  for (long y = 1; y < height - 1; y++)
    for (long x = 1; x < width - 1; x++) {
      int neighbours = -cell[y][x];
      for (long dy = -1; dy <= 1; dy++)
        for (long dx = -1; dx <= 1; dx++)
          neighbours += cell[y + dy][x + dx];
      next[y][x] = neighbours == 3 || (neighbours == 2 && cell[y][x]);
    }
}
