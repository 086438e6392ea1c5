// Gray-Scott reaction and diffusion, with the two concentrations of a cell side by side.
void gray_scott(long steps, long height, long width, float feed, float kill,
                float now[restrict height][width][2], float next[restrict height][width][2]) {
  for (long t = 0; t < steps; t++) {
    for (long y = 1; y < height - 1; y++)
      for (long x = 1; x < width - 1; x++) {
        float u = now[y][x][0], v = now[y][x][1];
        float du =
            now[y - 1][x][0] + now[y + 1][x][0] + now[y][x - 1][0] + now[y][x + 1][0] - 4 * u;
        float dv =
            now[y - 1][x][1] + now[y + 1][x][1] + now[y][x - 1][1] + now[y][x + 1][1] - 4 * v;
        float reaction = u * v * v;
        next[y][x][0] = u + 0.16f * du - reaction + feed * (1 - u);
        next[y][x][1] = v + 0.08f * dv + reaction - (feed + kill) * v;
      }
    for (long y = 1; y < height - 1; y++)
      for (long x = 1; x < width - 1; x++)
        for (long s = 0; s < 2; s++)
          now[y][x][s] = next[y][x][s];
  }
}
