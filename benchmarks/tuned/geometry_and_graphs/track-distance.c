// The cumulative distance along a track of 2D points.
#include <math.h>

void track_distance(long n, double point[restrict n][2], double distance[restrict n]) {
  distance[0] = 0;
  for (long i = 1; i < n; i++) {
    double dx = point[i][0] - point[i - 1][0];
    double dy = point[i][1] - point[i - 1][1];
    distance[i] = distance[i - 1] + sqrt(dx * dx + dy * dy);
  }
}
