// The product of a band matrix and a vector that is padded at both ends.
void banded_product(long n, long half_width, double band[restrict n][2 * half_width + 1],
                    double x[restrict n + 2 * half_width], double y[restrict n]) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long k = 0; k <= 2 * half_width; k++)
      sum += band[i][k] * x[i + k];
    y[i] = sum;
  }
}
