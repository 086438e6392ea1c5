// Non-local means of an 8-bit image: 7x7 neighbours, weighted by how alike their 3x3 patches are.
#include <math.h>

void nonlocal_means(long height, long width, float decay,
                    unsigned char image[restrict height + 8][width + 8],
                    float out[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      float sum = 0.0f, total = 0.0f;
      for (long sy = 0; sy < 7; sy++)
        for (long sx = 0; sx < 7; sx++) {
          int distance = 0;
          for (long py = 0; py < 3; py++)
            for (long px = 0; px < 3; px++) {
              int difference = image[y + 3 + py][x + 3 + px] - image[y + sy + py][x + sx + px];
              distance += difference * difference;
            }
          float weight = expf(-decay * distance);
          sum += weight * image[y + sy + 1][x + sx + 1];
          total += weight;
        }
      out[y][x] = sum / total;
    }
}
