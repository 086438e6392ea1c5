// Evaluates a calibration polynomial at each reading by Horner's rule.
void horner(long n, long terms, double coefficient[restrict terms], double x[restrict n],
            double y[restrict n]) {
  for (long i = 0; i < n; i++) {
    double value = coefficient[terms - 1];
    for (long k = terms - 2; k >= 0; k--)
      value = value * x[i] + coefficient[k];
    y[i] = value;
  }
}
