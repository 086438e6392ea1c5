// The total weight of the edges that join different parts of a partitioned graph.
#include <stdint.h>

void cut_weight(long edges, long nodes, int source[restrict edges], int target[restrict edges],
                int weight[restrict edges], int part[restrict nodes], int64_t result[restrict 1]) {
  int64_t total = 0;
  for (long e = 0; e < edges; e++)
    if (part[source[e]] != part[target[e]])
      total += weight[e];
  result[0] = total;
}
