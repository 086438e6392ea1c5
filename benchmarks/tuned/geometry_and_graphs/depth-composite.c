// Merges a rendered layer into a frame buffer with a depth test.
#include <stdint.h>

void depth_composite(long height, long width, float layer_depth[restrict height][width],
                     uint32_t layer_colour[restrict height][width],
                     float depth[restrict height][width], uint32_t colour[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      if (layer_depth[y][x] < depth[y][x]) {
        depth[y][x] = layer_depth[y][x];
        colour[y][x] = layer_colour[y][x];
      }
}
