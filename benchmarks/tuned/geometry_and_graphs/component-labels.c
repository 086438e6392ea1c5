// One pass of connected components: both ends of each edge take the smaller label.
static int min(int a, int b) { return a < b ? a : b; }

void component_labels(long edges, long nodes, int source[restrict edges],
                      int target[restrict edges], int label[restrict nodes],
                      int result[restrict 1]) {
  int changes = 0;
  for (long e = 0; e < edges; e++) {
    int u = source[e], v = target[e];
    if (label[u] != label[v]) {
      int smaller = min(label[u], label[v]);
      label[u] = smaller;
      label[v] = smaller;
      changes++;
    }
  }
  result[0] = changes;
}
