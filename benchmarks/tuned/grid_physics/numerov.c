// Schrodinger's equation at each trial energy by Numerov's method, with the count of nodes.
void numerov(long energies, long points, double h, double energy[restrict energies],
             double potential[restrict points], double end[restrict energies],
             int nodes[restrict energies]) {
  double scale = h * h / 6;
  for (long e = 0; e < energies; e++) {
    double before = 0, here = h;
    int crossings = 0;
    for (long i = 1; i < points - 1; i++) {
      double behind = 1 + scale * (energy[e] - potential[i - 1]);
      double middle = 1 - 5 * scale * (energy[e] - potential[i]);
      double ahead = 1 + scale * (energy[e] - potential[i + 1]);
      double next = (2 * middle * here - behind * before) / ahead;
      if (next * here < 0)
        crossings += 1;
      before = here;
      here = next;
    }
    end[e] = here;
    nodes[e] = crossings;
  }
}
