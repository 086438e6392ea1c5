// A beam's particles tracked round a ring of drifts, quadrupoles and sextupoles, in f64.
void beam_tracking(long particles, long turns, long magnets, double magnet[restrict magnets][4],
                   double beam[restrict particles][5]) {
  for (long t = 0; t < turns; t++)
    for (long m = 0; m < magnets; m++) {
      double length = magnet[m][0], bend = magnet[m][1];
      double quadrupole = magnet[m][2] - 0.03, sextupole = magnet[m][3];
      for (long p = 0; p < particles; p++) {
        double drift = length / (1 + beam[p][4]);
        double x = beam[p][0] + drift * beam[p][1], y = beam[p][2] + drift * beam[p][3];
        beam[p][0] = x;
        beam[p][1] -= (bend + quadrupole) * x + 0.5 * sextupole * (x * x - y * y);
        beam[p][2] = y;
        beam[p][3] += (quadrupole - bend) * y + sextupole * x * y;
      }
    }
}
