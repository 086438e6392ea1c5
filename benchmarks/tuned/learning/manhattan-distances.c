// The Manhattan distance from each query to each reference, for a nearest-neighbour classifier.
#include <math.h>

void manhattan_distances(long queries, long references, long features,
                         float query[restrict queries][features],
                         float reference[restrict references][features],
                         float distance[restrict queries][references]) {
  for (long i = 0; i < queries; i++)
    for (long j = 0; j < references; j++) {
      float total = 0;
      for (long k = 0; k < features; k++)
        total += fabsf(query[i][k] - reference[j][k]);
      distance[i][j] = total;
    }
}
