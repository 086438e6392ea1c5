// Formats with escapes, bytes that are not UTF-8, strings and vectors.
kernel void prints(global float4 *in, int n, long total) {
  printf("start: \"é\" \\ 100%%\xff\n");
  if (n) printf("%s=%d %ld\t%v4hlf\n", "count", n, total, in[n]);
}
