// A worst-of autocallable note on three shares: each path's payoff, with coupons and a knock-in.
static float minf(float a, float b) { return a < b ? a : b; }

void autocallable(long paths, long dates, float coupon, float barrier,
                  float growth[restrict paths][dates][3], float discount[restrict dates],
                  float payoff[restrict paths]) {
  for (long p = 0; p < paths; p++) {
    float a = 1, b = 1, c = 1, worst = 1, value = 0;
    int alive = 1, knocked = 0;
    for (long d = 0; d < dates; d++) {
      a *= growth[p][d][0];
      b *= growth[p][d][1];
      c *= growth[p][d][2];
      worst = minf(a, minf(b, c));
      if (worst < barrier)
        knocked = 1;
      else if (alive)
        value += coupon * discount[d];
      if (alive && worst >= 1) {
        value += discount[d];
        alive = 0;
      }
    }
    if (alive)
      value += discount[dates - 1] * (knocked ? worst : 1);
    payoff[p] = value;
  }
}
