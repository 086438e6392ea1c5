// The gradient on each spectral element of 5x5x5 nodes, by a derivative matrix along each axis.
void spectral_gradient(long elements, double D[restrict 5][5], double inverse[restrict elements][3],
                       double u[restrict elements][5][5][5],
                       double gradient[restrict elements][5][5][5][3]) {
  for (long e = 0; e < elements; e++)
    for (long k = 0; k < 5; k++)
      for (long j = 0; j < 5; j++)
        for (long i = 0; i < 5; i++) {
          double ur = 0, us = 0, ut = 0;
          for (long l = 0; l < 5; l++) {
            ur += D[i][l] * u[e][k][j][l];
            us += D[j][l] * u[e][k][l][i];
            ut += D[k][l] * u[e][l][j][i];
          }
          gradient[e][k][j][i][0] = inverse[e][0] * ur;
          gradient[e][k][j][i][1] = inverse[e][1] * us;
          gradient[e][k][j][i][2] = inverse[e][2] * ut;
        }
}
