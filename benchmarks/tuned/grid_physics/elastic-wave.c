// Elastic waves on a staggered 2-D grid: velocities from stresses, then stresses from velocities.
void elastic_wave(long steps, long depth, long width, float buoyancy[restrict depth][width],
                  float lame[restrict depth][width], float shear[restrict depth][width],
                  float vx[restrict depth][width], float vz[restrict depth][width],
                  float xx[restrict depth][width], float zz[restrict depth][width],
                  float xz[restrict depth][width]) {
  for (long t = 0; t < steps; t++) {
    for (long z = 1; z < depth - 1; z++)
      for (long x = 1; x < width - 1; x++) {
        vx[z][x] += buoyancy[z][x] * (xx[z][x] - xx[z][x - 1] + xz[z][x] - xz[z - 1][x]);
        vz[z][x] += buoyancy[z][x] * (xz[z][x + 1] - xz[z][x] + zz[z + 1][x] - zz[z][x]);
      }
    for (long z = 1; z < depth - 1; z++)
      for (long x = 1; x < width - 1; x++) {
        float ex = vx[z][x + 1] - vx[z][x], ez = vz[z][x] - vz[z - 1][x];
        float bulk = lame[z][x] * (ex + ez), mu = shear[z][x];
        xx[z][x] += bulk + 2 * mu * ex;
        zz[z][x] += bulk + 2 * mu * ez;
        xz[z][x] += mu * (vx[z + 1][x] - vx[z][x] + vz[z][x] - vz[z][x - 1]);
      }
  }
}
