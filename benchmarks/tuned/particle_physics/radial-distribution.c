// A liquid's radial distribution: a histogram of pairs' distances in a periodic box.
#include <math.h>

void radial_distribution(long atoms, long bins, float side, float position[restrict atoms][3],
                         int count[restrict bins]) {
  float bin_width = 0.5f * side / bins;
  for (long i = 0; i < atoms; i++)
    for (long j = i + 1; j < atoms; j++) {
      float square = 0.0f;
      for (long axis = 0; axis < 3; axis++) {
        float d = position[i][axis] - position[j][axis];
        d -= side * floorf(d / side + 0.5f);
        square += d * d;
      }
      int bin = (int)(sqrtf(square) / bin_width);
      if (bin < bins)
        count[bin] += 2;
    }
}
