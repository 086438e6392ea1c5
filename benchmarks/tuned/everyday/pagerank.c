// One PageRank iteration that pushes each node's rank along its packed list of outgoing edges.
void pagerank(long nodes, float damping, int degree[restrict nodes],
              int target[restrict 15 * nodes], float rank[restrict nodes],
              float next[restrict nodes]) {
  for (long v = 0; v < nodes; v++)
    next[v] = (1 - damping) / nodes;
  long first = 0;
  for (long v = 0; v < nodes; v++) {
    float share = damping * rank[v] / degree[v];
    for (long e = first; e < first + degree[v]; e++)
      next[target[e]] += share;
    first += degree[v];
  }
}
