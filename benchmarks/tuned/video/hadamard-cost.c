// A video encoder's SATD: the absolute sum of the Hadamard transform of each 4x4 block's residual.
#include <stdlib.h>

void hadamard_cost(long rows, long columns, unsigned char source[restrict 4 * rows][4 * columns],
                   unsigned char predicted[restrict 4 * rows][4 * columns],
                   short work[restrict 4][4], int cost[restrict rows][columns]) {
  for (long by = 0; by < rows; by++)
    for (long bx = 0; bx < columns; bx++) {
      for (long i = 0; i < 4; i++) {
        long y = 4 * by + i, x = 4 * bx;
        int d0 = source[y][x] - predicted[y][x], d1 = source[y][x + 1] - predicted[y][x + 1];
        int d2 = source[y][x + 2] - predicted[y][x + 2];
        int d3 = source[y][x + 3] - predicted[y][x + 3];
        int a = d0 + d1, b = d0 - d1, c = d2 + d3, d = d2 - d3;
        work[i][0] = a + c;
        work[i][1] = b + d;
        work[i][2] = a - c;
        work[i][3] = b - d;
      }
      int sum = 0;
      for (long j = 0; j < 4; j++) {
        int a = work[0][j] + work[1][j], b = work[0][j] - work[1][j];
        int c = work[2][j] + work[3][j], d = work[2][j] - work[3][j];
        sum += abs(a + c) + abs(b + d) + abs(a - c) + abs(b - d);
      }
      cost[by][bx] = sum >> 1;
    }
}
