// PNG's Paeth filter of an interleaved 8-bit RGB image, with the cost that picks a row's filter.
#include <stdlib.h>

void paeth(long height, long width, unsigned char in[restrict height + 1][width + 1][3],
           signed char out[restrict height][width][3], int cost[restrict height]) {
  for (long y = 0; y < height; y++) {
    int sum = 0;
    for (long x = 0; x < width; x++)
      for (long c = 0; c < 3; c++) {
        int left = in[y + 1][x][c], above = in[y][x + 1][c], corner = in[y][x][c];
        int guess = left + above - corner;
        int dl = abs(guess - left), da = abs(guess - above), dc = abs(guess - corner);
        int nearest = dl <= da && dl <= dc ? left : da <= dc ? above : corner;
        out[y][x][c] = in[y + 1][x + 1][c] - nearest;
        sum += abs(out[y][x][c]);
      }
    cost[y] = sum;
  }
}
