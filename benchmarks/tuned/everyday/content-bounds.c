// The bounding box of the dark pixels of a scanned page, for cropping.
#include <stdint.h>

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void content_bounds(long height, long width, int threshold, uint8_t page[restrict height][width],
                    int box[restrict 4]) {
  int left = width, right = -1, top = height, bottom = -1;
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      if (page[y][x] < threshold) {
        left = min(left, x);
        right = max(right, x);
        top = min(top, y);
        bottom = max(bottom, y);
      }
  box[0] = left;
  box[1] = top;
  box[2] = right;
  box[3] = bottom;
}
