// The velocity that a wing's straight vortex segments induce at each point, by the Biot-Savart law.
#include <math.h>

void vortex_panels(long points, long segments, float core, float point[restrict points][3],
                   float segment[restrict segments][2][3], float circulation[restrict segments],
                   float velocity[restrict points][3]) {
  for (long p = 0; p < points; p++) {
    float u = 0.0f, v = 0.0f, w = 0.0f;
    for (long s = 0; s < segments; s++) {
      float ax = point[p][0] - segment[s][0][0], bx = point[p][0] - segment[s][1][0];
      float ay = point[p][1] - segment[s][0][1], by = point[p][1] - segment[s][1][1];
      float az = point[p][2] - segment[s][0][2], bz = point[p][2] - segment[s][1][2];
      float a = sqrtf(ax * ax + ay * ay + az * az), b = sqrtf(bx * bx + by * by + bz * bz);
      float dot = ax * bx + ay * by + az * bz;
      float scale = 0.07957747f * circulation[s] * (a + b) / (a * b * (a * b + dot) + core);
      u += scale * (ay * bz - az * by);
      v += scale * (az * bx - ax * bz);
      w += scale * (ax * by - ay * bx);
    }
    velocity[p][0] = u;
    velocity[p][1] = v;
    velocity[p][2] = w;
  }
}
