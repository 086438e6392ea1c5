// Scales a gradient down if its Euclidean norm exceeds a limit.
#include <math.h>

void clip_gradient(long n, float limit, float gradient[restrict n]) {
  double squares = 0;
  for (long i = 0; i < n; i++)
    squares += gradient[i] * gradient[i];
  float norm = sqrt(squares);
  if (norm > limit) {
    float scale = limit / norm;
    for (long i = 0; i < n; i++)
      gradient[i] *= scale;
  }
}
