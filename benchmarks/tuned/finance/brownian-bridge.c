// Brownian paths of 64 steps with interleaved factors, by a bridge that halves each gap in turn.
#include <math.h>

void brownian_bridge(long paths, long factors, float dt, float draw[restrict paths][64][factors],
                     float path[restrict paths][65][factors]) {
  for (long p = 0; p < paths; p++)
    for (long f = 0; f < factors; f++) {
      path[p][0][f] = 0.0f;
      path[p][64][f] = sqrtf(64.0f * dt) * draw[p][0][f];
      for (long level = 0; level < 6; level++) {
        long gaps = 1 << level, half = 32 >> level;
        float deviation = sqrtf(0.5f * half * dt);
        for (long k = 0; k < gaps; k++) {
          long middle = (2 * k + 1) * half;
          float mean = 0.5f * (path[p][middle - half][f] + path[p][middle + half][f]);
          path[p][middle][f] = mean + deviation * draw[p][gaps + k][f];
        }
      }
    }
}
