// Horn-Schunck optical flow by Jacobi steps, with the two components of a pixel side by side.
void optical_flow(long steps, long height, long width, float smoothness,
                  float ix[restrict height][width], float iy[restrict height][width],
                  float it[restrict height][width], float mean[restrict height][width][2],
                  float flow[restrict height + 2][width + 2][2]) {
  for (long t = 0; t < steps; t++) {
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++)
        for (long c = 0; c < 2; c++)
          mean[y][x][c] = 0.25f * (flow[y][x + 1][c] + flow[y + 1][x][c] +
                                   flow[y + 1][x + 2][c] + flow[y + 2][x + 1][c]);
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        float gx = ix[y][x], gy = iy[y][x], u = mean[y][x][0], v = mean[y][x][1];
        float excess = (gx * u + gy * v + it[y][x]) / (smoothness + gx * gx + gy * gy);
        flow[y + 1][x + 1][0] = u - gx * excess;
        flow[y + 1][x + 1][1] = v - gy * excess;
      }
  }
}
