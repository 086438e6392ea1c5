// The spatial covariance of an antenna array in each frequency bin, from interleaved I/Q snapshots.
void array_covariance(long bins, long snapshots, long antennas,
                      float x[restrict bins][snapshots][antennas][2],
                      float R[restrict bins][antennas][antennas][2]) {
  for (long b = 0; b < bins; b++)
    for (long i = 0; i < antennas; i++)
      for (long j = 0; j <= i; j++) {
        float re = 0, im = 0;
        for (long t = 0; t < snapshots; t++) {
          re += x[b][t][i][0] * x[b][t][j][0] + x[b][t][i][1] * x[b][t][j][1];
          im += x[b][t][i][1] * x[b][t][j][0] - x[b][t][i][0] * x[b][t][j][1];
        }
        R[b][i][j][0] = re / snapshots;
        R[b][i][j][1] = im / snapshots;
        R[b][j][i][0] = re / snapshots;
        R[b][j][i][1] = -im / snapshots;
      }
}
