// Builds a frame from one field: copies its lines, and averages them for the missing lines.
#include <stdint.h>

void deinterlace(long lines, long width, uint8_t field[restrict lines][width],
                 uint8_t frame[restrict 2 * lines][width]) {
  for (long y = 0; y < lines; y++) {
    long below = y + 1 < lines ? y + 1 : y;
    for (long x = 0; x < width; x++) {
      frame[2 * y][x] = field[y][x];
      frame[2 * y + 1][x] = (field[y][x] + field[below][x] + 1) / 2;
    }
  }
}
