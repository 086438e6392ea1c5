// Radiative heat exchange: what each patch receives from those that face it, by their view factors.
void view_factors(long patches, double centre[restrict patches][3],
                  double normal[restrict patches][3], double area[restrict patches],
                  double temperature[restrict patches], double received[restrict patches]) {
  for (long i = 0; i < patches; i++) {
    double flux = 0.0;
    for (long j = 0; j < patches; j++) {
      double square = 0.0, leaving = 0.0, arriving = 0.0;
      for (long d = 0; d < 3; d++) {
        double gap = centre[j][d] - centre[i][d];
        square += gap * gap;
        arriving += normal[i][d] * gap;
        leaving -= normal[j][d] * gap;
      }
      if (arriving > 0.0 && leaving > 0.0) {
        double factor = arriving * leaving * area[j] / (3.141592653589793 * square * square);
        double t2 = temperature[j] * temperature[j];
        flux += factor * 5.670374419e-8 * t2 * t2;
      }
    }
    received[i] = flux;
  }
}
