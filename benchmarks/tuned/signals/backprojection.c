// Tomography: filtered parallel-beam projections, smeared back over the slice by interpolation.
void backprojection(long angles, long n, float cosine[restrict angles], float sine[restrict angles],
                    float sinogram[restrict angles][2 * n + 2], float slice[restrict n][n]) {
  float centre = 0.5f * (n - 1);
  for (long a = 0; a < angles; a++)
    for (long y = 0; y < n; y++)
      for (long x = 0; x < n; x++) {
        float along = (x - centre) * cosine[a] + (y - centre) * sine[a] + n;
        int bin = (int)along;
        float part = along - bin;
        slice[y][x] += (1 - part) * sinogram[a][bin] + part * sinogram[a][bin + 1];
      }
}
