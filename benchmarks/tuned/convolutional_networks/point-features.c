// PointNet in int8: two layers shared by all interleaved points, then each feature's maximum.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void point_features(long clouds, long points, long hidden, long features,
                    signed char point[restrict clouds][points][3],
                    signed char first[restrict hidden][3], int bias[restrict hidden],
                    signed char second[restrict features][hidden],
                    unsigned char active[restrict hidden], int pooled[restrict clouds][features]) {
  for (long c = 0; c < clouds; c++) {
    for (long f = 0; f < features; f++)
      pooled[c][f] = 0;
    for (long p = 0; p < points; p++) {
      for (long h = 0; h < hidden; h++) {
        int sum = bias[h];
        for (long d = 0; d < 3; d++)
          sum += first[h][d] * point[c][p][d];
        active[h] = min(max(sum >> 7, 0), 255);
      }
      for (long f = 0; f < features; f++) {
        int sum = 0;
        for (long h = 0; h < hidden; h++)
          sum += second[f][h] * active[h];
        pooled[c][f] = max(pooled[c][f], sum);
      }
    }
  }
}
