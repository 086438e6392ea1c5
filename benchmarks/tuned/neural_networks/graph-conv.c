// A graph convolution: the mean of each node's sampled neighbours, then a dense layer with ReLU.
static float maxf(float a, float b) { return a > b ? a : b; }

void graph_conv(long nodes, long width, long outputs, long fanout,
                int neighbour[restrict nodes][fanout], float x[restrict nodes][width],
                float weight[restrict outputs][width], float pooled[restrict width],
                float y[restrict nodes][outputs]) {
  for (long v = 0; v < nodes; v++) {
    for (long i = 0; i < width; i++)
      pooled[i] = x[v][i];
    for (long e = 0; e < fanout; e++)
      for (long i = 0; i < width; i++)
        pooled[i] += x[neighbour[v][e]][i];
    for (long o = 0; o < outputs; o++) {
      float sum = 0;
      for (long i = 0; i < width; i++)
        sum += weight[o][i] * pooled[i];
      y[v][o] = maxf(sum / (fanout + 1), 0);
    }
  }
}
