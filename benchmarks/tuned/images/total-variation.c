// Total-variation denoising by Chambolle's projection, with an interleaved dual field.
#include <math.h>

void total_variation(long height, long width, long steps, float weight,
                     float noisy[restrict height][width], float dual[restrict height][width][2],
                     float clean[restrict height][width]) {
  for (long t = 0; t < steps; t++) {
    for (long y = 1; y < height; y++)
      for (long x = 1; x < width; x++)
        clean[y][x] = noisy[y][x] - weight * (dual[y][x][0] - dual[y][x - 1][0] +
                                              dual[y][x][1] - dual[y - 1][x][1]);
    float rate = 0.125f / weight;
    for (long y = 1; y < height - 1; y++)
      for (long x = 1; x < width - 1; x++) {
        float gx = clean[y][x + 1] - clean[y][x], gy = clean[y + 1][x] - clean[y][x];
        float norm = 1 + rate * sqrtf(gx * gx + gy * gy);
        dual[y][x][0] = (dual[y][x][0] - rate * gx) / norm;
        dual[y][x][1] = (dual[y][x][1] - rate * gy) / norm;
      }
  }
}
