// Neutron transport in a slab by discrete ordinates: a diamond-difference sweep each way per angle.
void transport_sweep(long groups, long angles, long cells, double dx,
                     double cosine[restrict angles], double weight[restrict angles],
                     double total[restrict cells][groups], double source[restrict cells][groups],
                     double flux[restrict cells][groups]) {
  for (long i = 0; i < cells; i++)
    for (long g = 0; g < groups; g++)
      flux[i][g] = 0;
  for (long g = 0; g < groups; g++)
    for (long a = 0; a < angles; a++) {
      double stream = 2 * cosine[a] / dx, edge = 0;
      for (long i = 0; i < cells; i++) {
        double centre = (source[i][g] + stream * edge) / (total[i][g] + stream);
        flux[i][g] += weight[a] * centre;
        edge = 2 * centre - edge;
      }
      for (long i = cells - 1; i >= 0; i--) {
        double centre = (source[i][g] + stream * edge) / (total[i][g] + stream);
        flux[i][g] += weight[a] * centre;
        edge = 2 * centre - edge;
      }
    }
}
