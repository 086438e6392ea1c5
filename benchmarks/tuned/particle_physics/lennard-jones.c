// Lennard-Jones forces and energies within a cut-off, over each atom's list of neighbours.
void lennard_jones(long atoms, long neighbours, double cutoff, double position[restrict atoms][3],
                   int list[restrict atoms][neighbours], double force[restrict atoms][3],
                   double energy[restrict atoms]) {
  for (long i = 0; i < atoms; i++) {
    double fx = 0, fy = 0, fz = 0, total = 0;
    for (long k = 0; k < neighbours; k++) {
      int j = list[i][k];
      double dx = position[i][0] - position[j][0];
      double dy = position[i][1] - position[j][1];
      double dz = position[i][2] - position[j][2];
      double square = dx * dx + dy * dy + dz * dz;
      if (square < cutoff && j != i) {
        double inverse = 1 / square;
        double sixth = inverse * inverse * inverse;
        double strength = 48 * sixth * (sixth - 0.5) * inverse;
        fx += strength * dx;
        fy += strength * dy;
        fz += strength * dz;
        total += 2 * sixth * (sixth - 1);
      }
    }
    force[i][0] = fx;
    force[i][1] = fy;
    force[i][2] = fz;
    energy[i] = total;
  }
}
