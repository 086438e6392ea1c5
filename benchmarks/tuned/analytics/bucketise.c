// The bucket of each value: the number of bucket edges that it reaches.
void bucketise(long n, long edges, float edge[restrict edges], float x[restrict n],
               int out[restrict n]) {
  for (long i = 0; i < n; i++) {
    int bucket = 0;
    for (long k = 0; k < edges; k++)
      if (x[i] >= edge[k])
        bucket++;
    out[i] = bucket;
  }
}
