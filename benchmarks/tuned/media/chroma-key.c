// Replaces the green pixels of an RGBA frame with those of a background.
#include <stdint.h>

void chroma_key(long pixels, int margin, uint8_t background[restrict pixels][4],
                uint8_t frame[restrict pixels][4]) {
  for (long i = 0; i < pixels; i++) {
    int red = frame[i][0], green = frame[i][1], blue = frame[i][2];
    if (green > red + margin && green > blue + margin)
      for (long c = 0; c < 4; c++)
        frame[i][c] = background[i][c];
  }
}
