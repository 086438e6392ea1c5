// For each node, the union of the neighbour bitsets of the nodes adjacent to it.
#include <stdint.h>

void two_hop_reach(long nodes, long words, uint8_t adjacent[restrict nodes][nodes],
                   uint64_t neighbours[restrict nodes][words],
                   uint64_t reach[restrict nodes][words]) {
  for (long u = 0; u < nodes; u++)
    for (long v = 0; v < nodes; v++)
      if (adjacent[u][v])
        for (long w = 0; w < words; w++)
          reach[u][w] |= neighbours[v][w];
}
