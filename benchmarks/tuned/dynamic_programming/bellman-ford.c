// Bellman-Ford from several sources over a list of edges, with paths one edge longer each round.
static int min(int a, int b) { return a < b ? a : b; }

void bellman_ford(long rounds, long edges, long vertices, long sources, int edge[restrict edges][2],
                  short length[restrict edges], int before[restrict vertices][sources],
                  int distance[restrict vertices][sources]) {
  for (long v = 0; v < vertices; v++)
    for (long s = 0; s < sources; s++)
      distance[v][s] = v == s ? 0 : 1000000000;
  for (long r = 0; r < rounds; r++) {
    for (long v = 0; v < vertices; v++)
      for (long s = 0; s < sources; s++)
        before[v][s] = distance[v][s];
    for (long e = 0; e < edges; e++) {
      long from = edge[e][0], to = edge[e][1];
      for (long s = 0; s < sources; s++)
        distance[to][s] = min(distance[to][s], before[from][s] + length[e]);
    }
  }
}
