// The shallow-water equations on a staggered grid, forward-backward in time, with upwind depths.
void shallow_water(long steps, long height, long width, float ratio, float gravity,
                   float h[restrict height][width], float u[restrict height][width + 1],
                   float v[restrict height + 1][width], float east[restrict height][width + 1],
                   float north[restrict height + 1][width]) {
  for (long t = 0; t < steps; t++) {
    for (long y = 0; y < height; y++)
      for (long x = 1; x < width; x++) {
        float behind = h[y][x - 1], ahead = h[y][x];
        u[y][x] -= gravity * ratio * (ahead - behind);
        east[y][x] = u[y][x] * (u[y][x] > 0 ? behind : ahead);
      }
    for (long y = 1; y < height; y++)
      for (long x = 0; x < width; x++) {
        float behind = h[y - 1][x], ahead = h[y][x];
        v[y][x] -= gravity * ratio * (ahead - behind);
        north[y][x] = v[y][x] * (v[y][x] > 0 ? behind : ahead);
      }
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++)
        h[y][x] -= ratio * (east[y][x + 1] - east[y][x] + north[y + 1][x] - north[y][x]);
  }
}
