// The area of each polygon, by the shoelace formula.
#include <math.h>

void polygon_areas(long polygons, long vertices, double points[restrict polygons][vertices][2],
                   double area[restrict polygons]) {
  for (long p = 0; p < polygons; p++) {
    double sum = 0;
    for (long i = 0; i < vertices; i++) {
      long j = (i + 1) % vertices;
      sum += points[p][i][0] * points[p][j][1] - points[p][j][0] * points[p][i][1];
    }
    area[p] = fabs(sum) / 2;
  }
}
