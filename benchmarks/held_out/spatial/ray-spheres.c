// The ray parameter of the nearest sphere that each ray from the origin hits.
#include <math.h>

void ray_spheres(long rays, long count, float direction[restrict rays][3],
                 float centre[restrict count][3], float radius[restrict count],
                 float depth[restrict rays]) {
  for (long r = 0; r < rays; r++) {
    float dx = direction[r][0], dy = direction[r][1], dz = direction[r][2];
    float a = dx * dx + dy * dy + dz * dz;
    float nearest = 1e30f;
    for (long s = 0; s < count; s++) {
      float x = centre[s][0], y = centre[s][1], z = centre[s][2];
      float b = dx * x + dy * y + dz * z;
      float discriminant = b * b - a * (x * x + y * y + z * z - radius[s] * radius[s]);
      if (discriminant > 0) {
        float t = (b - sqrtf(discriminant)) / a;
        if (t > 0 && t < nearest)
          nearest = t;
      }
    }
    depth[r] = nearest;
  }
}
