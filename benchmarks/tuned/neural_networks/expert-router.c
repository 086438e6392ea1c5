// A mixture-of-experts router: each token's two best experts, their weights and each expert's load.
#include <math.h>

void expert_router(long tokens, long width, long experts, float x[restrict tokens][width],
                   float weight[restrict width][experts], float logit[restrict experts],
                   int chosen[restrict tokens][2], float share[restrict tokens][2],
                   int load[restrict experts]) {
  for (long t = 0; t < tokens; t++) {
    for (long e = 0; e < experts; e++)
      logit[e] = 0;
    for (long i = 0; i < width; i++)
      for (long e = 0; e < experts; e++)
        logit[e] += x[t][i] * weight[i][e];
    float top = -1e30f, next = -1e30f;
    int first = 0, second = 0;
    for (long e = 0; e < experts; e++)
      if (logit[e] > top) {
        next = top;
        second = first;
        top = logit[e];
        first = e;
      } else if (logit[e] > next) {
        next = logit[e];
        second = e;
      }
    chosen[t][0] = first;
    chosen[t][1] = second;
    share[t][0] = 1 / (1 + expf(next - top));
    share[t][1] = 1 - share[t][0];
    load[first] += 1;
    load[second] += 1;
  }
}
