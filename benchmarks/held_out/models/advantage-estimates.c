// Generalised advantage estimates of a rollout, from its last step to its first.
#include <stdint.h>

void advantage_estimates(long steps, long environments, float discount, float decay,
                         float reward[restrict steps][environments],
                         float value[restrict steps + 1][environments],
                         uint8_t done[restrict steps][environments],
                         float advantage[restrict steps][environments]) {
  for (long e = 0; e < environments; e++) {
    float estimate = 0;
    for (long t = steps - 1; t >= 0; t--) {
      float factor = discount * (1 - done[t][e]);
      float delta = reward[t][e] + factor * value[t + 1][e] - value[t][e];
      estimate = delta + factor * decay * estimate;
      advantage[t][e] = estimate;
    }
  }
}
