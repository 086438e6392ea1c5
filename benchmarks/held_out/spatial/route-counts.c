// The number of right-and-down routes to each cell of a grid with walls, modulo a prime.
#include <stdint.h>

void route_counts(long rows, long columns, int wall, uint8_t terrain[restrict rows][columns],
                  int routes[restrict rows + 1][columns + 1]) {
  routes[0][1] = 1;
  for (long i = 1; i <= rows; i++)
    for (long j = 1; j <= columns; j++) {
      if (terrain[i - 1][j - 1] >= wall)
        routes[i][j] = 0;
      else
        routes[i][j] = (routes[i - 1][j] + routes[i][j - 1]) % 1000000007;
    }
}
