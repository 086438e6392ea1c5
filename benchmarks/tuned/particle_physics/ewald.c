// The reciprocal-space energy of an Ewald sum, from the structure factor of each wave vector.
#include <math.h>

void ewald(long waves, long atoms, double damping, double k[restrict waves][3],
           double position[restrict atoms][3], double charge[restrict atoms],
           double factor[restrict waves][2], double energy[restrict waves]) {
  for (long w = 0; w < waves; w++) {
    double re = 0, im = 0;
    for (long a = 0; a < atoms; a++) {
      double phase = k[w][0] * position[a][0] + k[w][1] * position[a][1] + k[w][2] * position[a][2];
      re += charge[a] * cos(phase);
      im += charge[a] * sin(phase);
    }
    double square = k[w][0] * k[w][0] + k[w][1] * k[w][1] + k[w][2] * k[w][2];
    factor[w][0] = re;
    factor[w][1] = im;
    energy[w] = exp(-damping * square) / square * (re * re + im * im);
  }
}
