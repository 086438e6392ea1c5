// Metropolis sweeps of the 2-D Ising model on a torus, with one-byte spins and a generator per row.
void ising(long sweeps, long height, long width, float accept4, float accept8,
           unsigned seed[restrict height], unsigned char up[restrict height][width]) {
  for (long t = 0; t < sweeps; t++)
    for (long y = 0; y < height; y++) {
      unsigned state = seed[y];
      long above = y == 0 ? height - 1 : y - 1, below = y == height - 1 ? 0 : y + 1;
      for (long x = 0; x < width; x++) {
        long left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
        int around = up[above][x] + up[below][x] + up[y][left] + up[y][right];
        int change = 4 * (2 * up[y][x] - 1) * (around - 2);
        state = state * 1664525u + 1013904223u;
        float draw = (state >> 8) / 16777216.0f;
        if (change <= 0 || draw < (change == 4 ? accept4 : accept8))
          up[y][x] = 1 - up[y][x];
      }
      seed[y] = state;
    }
}
