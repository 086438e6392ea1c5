// Spherical harmonics: each latitude's Fourier modes, with Legendre functions made by recurrence.
#include <math.h>

void legendre_synthesis(long latitudes, long degrees, double sine[restrict latitudes],
                        double a[restrict degrees][degrees], double b[restrict degrees][degrees],
                        double coefficient[restrict degrees][degrees][2],
                        double mode[restrict latitudes][degrees][2]) {
  for (long j = 0; j < latitudes; j++) {
    double x = sine[j], cosine = sqrt(1.0 - x * x), sectoral = 1.0;
    for (long m = 0; m < degrees; m++) {
      double before = 0.0, p = sectoral;
      double re = p * coefficient[m][m][0], im = p * coefficient[m][m][1];
      for (long l = m + 1; l < degrees; l++) {
        double next = a[m][l] * x * p - b[m][l] * before;
        before = p;
        p = next;
        re += p * coefficient[m][l][0];
        im += p * coefficient[m][l][1];
      }
      mode[j][m][0] = re;
      mode[j][m][1] = im;
      sectoral *= cosine * sqrt((2.0 * m + 3.0) / (2.0 * m + 2.0));
    }
  }
}
