// Charged particles in given electric and magnetic fields, moved by the Boris rotation.
void boris_push(long steps, long particles, double dt, double kick, double E[restrict particles][3],
                double B[restrict particles][3], double velocity[restrict particles][3],
                double position[restrict particles][3]) {
  for (long t = 0; t < steps; t++)
    for (long p = 0; p < particles; p++) {
      double ex = kick * E[p][0], ey = kick * E[p][1], ez = kick * E[p][2];
      double tx = kick * B[p][0], ty = kick * B[p][1], tz = kick * B[p][2];
      double ux = velocity[p][0] + ex, uy = velocity[p][1] + ey, uz = velocity[p][2] + ez;
      double s = 2 / (1 + tx * tx + ty * ty + tz * tz);
      double wx = ux + (uy * tz - uz * ty);
      double wy = uy + (uz * tx - ux * tz);
      double wz = uz + (ux * ty - uy * tx);
      velocity[p][0] = ux + s * (wy * tz - wz * ty) + ex;
      velocity[p][1] = uy + s * (wz * tx - wx * tz) + ey;
      velocity[p][2] = uz + s * (wx * ty - wy * tx) + ez;
      for (long d = 0; d < 3; d++)
        position[p][d] += dt * velocity[p][d];
    }
}
