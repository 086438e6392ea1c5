// Smoluchowski's coagulation equation: clusters of each size form from pairs and merge into larger.
void coagulation(long sizes, long steps, float dt, float rate[restrict sizes][sizes],
                 float count[restrict sizes], float change[restrict sizes]) {
  for (long t = 0; t < steps; t++) {
    for (long k = 0; k < sizes; k++) {
      float gain = 0, loss = 0;
      for (long i = 0; i < k; i++)
        gain += rate[i][k - 1 - i] * count[i] * count[k - 1 - i];
      for (long j = 0; j < sizes; j++)
        loss += rate[k][j] * count[j];
      change[k] = 0.5f * gain - count[k] * loss;
    }
    for (long k = 0; k < sizes; k++)
      count[k] += dt * change[k];
  }
}
