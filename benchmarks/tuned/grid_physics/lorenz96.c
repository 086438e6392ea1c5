// An ensemble of Lorenz-96 atmospheres on a ring, advanced by the midpoint rule.
void lorenz96(long members, long steps, long sites, double dt, double forcing,
              double x[restrict members][sites + 3], double mid[restrict sites + 3]) {
  for (long m = 0; m < members; m++)
    for (long t = 0; t < steps; t++) {
      x[m][0] = x[m][sites];
      x[m][1] = x[m][sites + 1];
      x[m][sites + 2] = x[m][2];
      for (long i = 2; i < sites + 2; i++) {
        double slope = (x[m][i + 1] - x[m][i - 2]) * x[m][i - 1] - x[m][i] + forcing;
        mid[i] = x[m][i] + 0.5 * dt * slope;
      }
      mid[0] = mid[sites];
      mid[1] = mid[sites + 1];
      mid[sites + 2] = mid[2];
      for (long i = 2; i < sites + 2; i++)
        x[m][i] += dt * ((mid[i + 1] - mid[i - 2]) * mid[i - 1] - mid[i] + forcing);
    }
}
