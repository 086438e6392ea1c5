// The stiffness matrix of each eight-node finite element, summed over its eight Gauss points.
void element_stiffness(long elements, double gradient[restrict elements][8][8][3],
                       double volume[restrict elements][8], double conductivity[restrict elements],
                       double K[restrict elements][8][8]) {
  for (long e = 0; e < elements; e++) {
    for (long a = 0; a < 8; a++)
      for (long b = 0; b < 8; b++)
        K[e][a][b] = 0;
    for (long q = 0; q < 8; q++) {
      double weight = conductivity[e] * volume[e][q];
      for (long a = 0; a < 8; a++)
        for (long b = 0; b < 8; b++) {
          double dot = 0;
          for (long d = 0; d < 3; d++)
            dot += gradient[e][q][a][d] * gradient[e][q][b][d];
          K[e][a][b] += weight * dot;
        }
    }
  }
}
