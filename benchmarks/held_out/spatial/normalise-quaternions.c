// Scales each quaternion to unit length, in place.
#include <math.h>

void normalise_quaternions(long n, float q[restrict n][4]) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long k = 0; k < 4; k++)
      sum += q[i][k] * q[i][k];
    float scale = 1 / sqrtf(sum);
    for (long k = 0; k < 4; k++)
      q[i][k] *= scale;
  }
}
