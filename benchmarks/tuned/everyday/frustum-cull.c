// Marks the bounding spheres that are not wholly outside any of the six planes of a view frustum.
#include <stdint.h>

void frustum_cull(long n, float plane[restrict 6][4], float sphere[restrict n][4],
                  uint8_t visible[restrict n]) {
  for (long i = 0; i < n; i++) {
    int inside = 1;
    for (long p = 0; p < 6; p++) {
      float distance = plane[p][0] * sphere[i][0] + plane[p][1] * sphere[i][1] +
                       plane[p][2] * sphere[i][2] + plane[p][3];
      if (distance < -sphere[i][3]) {
        inside = 0;
        break;
      }
    }
    visible[i] = inside;
  }
}
