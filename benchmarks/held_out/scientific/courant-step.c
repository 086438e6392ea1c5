// The largest stable time step of a gas flow, from its fastest wave.
#include <math.h>

void courant_step(long cells, double spacing, double density[restrict cells],
                  double velocity[restrict cells], double pressure[restrict cells],
                  double step[restrict 1]) {
  double fastest = 0;
  for (long i = 0; i < cells; i++) {
    double speed = fabs(velocity[i]) + sqrt(1.4 * pressure[i] / density[i]);
    if (speed > fastest)
      fastest = speed;
  }
  step[0] = 0.8 * spacing / fastest;
}
