// Grey-world white balance of a 12-bit RGB image: scales red and blue to the mean of green.
#include <stdint.h>

static int min(int a, int b) { return a < b ? a : b; }

void white_balance(long pixels, uint16_t rgb[restrict pixels][3]) {
  int64_t red = 0, green = 0, blue = 0;
  for (long i = 0; i < pixels; i++) {
    red += rgb[i][0];
    green += rgb[i][1];
    blue += rgb[i][2];
  }
  float red_gain = (float)green / red, blue_gain = (float)green / blue;
  for (long i = 0; i < pixels; i++) {
    rgb[i][0] = min((int)(rgb[i][0] * red_gain), 4095);
    rgb[i][2] = min((int)(rgb[i][2] * blue_gain), 4095);
  }
}
