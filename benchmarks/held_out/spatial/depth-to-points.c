// Converts a depth image in millimetres to a point cloud in metres.
#include <stdint.h>

void depth_to_points(long height, long width, float focal, float cx, float cy,
                     uint16_t depth[restrict height][width],
                     float points[restrict height][width][3]) {
  for (long v = 0; v < height; v++)
    for (long u = 0; u < width; u++) {
      float z = depth[v][u] * 0.001f;
      points[v][u][0] = (u - cx) * z / focal;
      points[v][u][1] = (v - cy) * z / focal;
      points[v][u][2] = z;
    }
}
