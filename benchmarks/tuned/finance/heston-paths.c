// Monte Carlo payoffs of an Asian call, by Euler steps of the Heston model on given draws.
#include <math.h>

void heston_paths(long paths, long days, double spot, double strike, double rate, double dt,
                  double draws[restrict paths][days][2], double payoff[restrict paths]) {
  for (long p = 0; p < paths; p++) {
    double price = spot, variance = 0.04, total = 0;
    for (long d = 0; d < days; d++) {
      double floored = variance > 0 ? variance : 0;
      double spread = sqrt(floored * dt);
      double shock = -0.6 * draws[p][d][0] + 0.8 * draws[p][d][1];
      price += price * (rate * dt + spread * draws[p][d][0]);
      variance += 1.5 * (0.04 - floored) * dt + 0.3 * spread * shock;
      total += price;
    }
    double gain = total / days - strike;
    payoff[p] = gain > 0 ? gain : 0;
  }
}
