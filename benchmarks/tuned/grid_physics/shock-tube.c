// Euler's equations of a gas in a tube, by Rusanov fluxes of interleaved mass, momentum and energy.
#include <math.h>

static double maxd(double a, double b) { return a > b ? a : b; }

void shock_tube(long steps, long cells, double ratio, double density[restrict cells],
                double pressure[restrict cells], double q[restrict cells][3],
                double flux[restrict cells - 1][3]) {
  for (long i = 0; i < cells; i++) {
    q[i][0] = density[i];
    q[i][1] = 0;
    q[i][2] = pressure[i] / 0.4;
  }
  for (long t = 0; t < steps; t++) {
    for (long i = 0; i < cells - 1; i++) {
      double rl = q[i][0], ml = q[i][1], el = q[i][2];
      double rr = q[i + 1][0], mr = q[i + 1][1], er = q[i + 1][2];
      double ul = ml / rl, ur = mr / rr;
      double pl = 0.4 * (el - 0.5 * ml * ul), pr = 0.4 * (er - 0.5 * mr * ur);
      double speed = maxd(fabs(ul) + sqrt(1.4 * pl / rl), fabs(ur) + sqrt(1.4 * pr / rr));
      flux[i][0] = 0.5 * (ml + mr - speed * (rr - rl));
      flux[i][1] = 0.5 * (ml * ul + pl + mr * ur + pr - speed * (mr - ml));
      flux[i][2] = 0.5 * ((el + pl) * ul + (er + pr) * ur - speed * (er - el));
    }
    for (long i = 1; i < cells - 1; i++)
      for (long k = 0; k < 3; k++)
        q[i][k] -= ratio * (flux[i][k] - flux[i - 1][k]);
  }
}
