// The par spread of each credit default swap, from its hazard rates and one discount curve.
#include <math.h>

void default_swaps(long names, long dates, float hazard[restrict names][dates],
                   float recovery[restrict names], float accrual[restrict dates],
                   float discount[restrict dates], float spread[restrict names]) {
  for (long n = 0; n < names; n++) {
    float alive = 1, premium = 0, protection = 0;
    for (long d = 0; d < dates; d++) {
      float next = alive * expf(-hazard[n][d] * accrual[d]);
      premium += discount[d] * accrual[d] * 0.5f * (alive + next);
      protection += discount[d] * (alive - next);
      alive = next;
    }
    spread[n] = (1 - recovery[n]) * protection / premium;
  }
}
