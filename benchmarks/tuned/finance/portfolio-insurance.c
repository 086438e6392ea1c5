// Constant-proportion portfolio insurance on each path, with a ratcheting floor and trading costs.
#include <math.h>

void portfolio_insurance(long paths, long days, float multiple, float rate, float fee,
                         float returns[restrict paths][days], float final[restrict paths],
                         float turnover[restrict paths]) {
  for (long p = 0; p < paths; p++) {
    float wealth = 1.0f, guarantee = 0.8f, risky = 0.0f, traded = 0.0f;
    for (long d = 0; d < days; d++) {
      if (0.8f * wealth > guarantee)
        guarantee = 0.8f * wealth;
      float target = multiple * (wealth - guarantee);
      target = target < 0.0f ? 0.0f : target > wealth ? wealth : target;
      float trade = fabsf(target - risky);
      traded += trade;
      float cash = (wealth - target - fee * trade) * (1.0f + rate);
      risky = target * (1.0f + returns[p][d]);
      wealth = cash + risky;
    }
    final[p] = wealth;
    turnover[p] = traded;
  }
}
