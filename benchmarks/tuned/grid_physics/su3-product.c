// Lattice QCD: the complex 3x3 link of each site and direction, times that direction's matrix.
void su3_product(long sites, float link[restrict sites][4][3][3][2],
                 float gauge[restrict 4][3][3][2], float out[restrict sites][4][3][3][2]) {
  for (long s = 0; s < sites; s++)
    for (long d = 0; d < 4; d++)
      for (long i = 0; i < 3; i++)
        for (long j = 0; j < 3; j++) {
          float re = 0, im = 0;
          for (long k = 0; k < 3; k++) {
            float ar = link[s][d][i][k][0], ai = link[s][d][i][k][1];
            float br = gauge[d][k][j][0], bi = gauge[d][k][j][1];
            re += ar * br - ai * bi;
            im += ar * bi + ai * br;
          }
          out[s][d][i][j][0] = re;
          out[s][d][i][j][1] = im;
        }
}
