// The monthly interest and principal of a pool of mortgages, with prepayment as market rates fall.
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void mortgage_pool(long loans, long months, float balance[restrict loans],
                   float coupon[restrict loans], float payment[restrict loans],
                   float market[restrict months], double interest[restrict months],
                   double principal[restrict months]) {
  for (long m = 0; m < months; m++) {
    interest[m] = 0;
    principal[m] = 0;
  }
  for (long l = 0; l < loans; l++) {
    float owed = balance[l];
    for (long m = 0; m < months; m++) {
      float due = owed * coupon[l], scheduled = minf(payment[l] - due, owed);
      float speed = minf(0.002f + 8 * maxf(coupon[l] - market[m], 0), 0.03f);
      float repaid = scheduled + speed * (owed - scheduled);
      interest[m] += due;
      principal[m] += repaid;
      owed -= repaid;
    }
  }
}
