// One step of Lloyd's algorithm: label each point with its nearest centre, and total each cluster.
void kmeans(long n, long clusters, long features, float points[restrict n][features],
            float centres[restrict clusters][features], int labels[restrict n],
            float sums[restrict clusters][features], int counts[restrict clusters]) {
  for (long i = 0; i < n; i++) {
    float best = 1e30f;
    int nearest = 0;
    for (long c = 0; c < clusters; c++) {
      float distance = 0.0f;
      for (long f = 0; f < features; f++) {
        float gap = points[i][f] - centres[c][f];
        distance += gap * gap;
      }
      if (distance < best) {
        best = distance;
        nearest = c;
      }
    }
    labels[i] = nearest;
  }
  for (long c = 0; c < clusters; c++) {
    counts[c] = 0;
    for (long f = 0; f < features; f++)
      sums[c][f] = 0.0f;
  }
  for (long i = 0; i < n; i++) {
    counts[labels[i]] += 1;
    for (long f = 0; f < features; f++)
      sums[labels[i]][f] += points[i][f];
  }
}
