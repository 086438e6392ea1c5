// The Lomb-Scargle periodogram of an unevenly sampled series, from five sums at each frequency.
#include <math.h>

void lomb_scargle(long frequencies, long samples, float omega[restrict frequencies],
                  float time[restrict samples], float value[restrict samples],
                  float power[restrict frequencies]) {
  for (long f = 0; f < frequencies; f++) {
    float yc = 0, ys = 0, cc = 0, ss = 0, cs = 0;
    for (long i = 0; i < samples; i++) {
      float phase = omega[f] * time[i], c = cosf(phase), s = sinf(phase);
      yc += value[i] * c;
      ys += value[i] * s;
      cc += c * c;
      ss += s * s;
      cs += c * s;
    }
    power[f] = 0.5f * (ss * yc * yc - 2 * cs * yc * ys + cc * ys * ys) / (cc * ss - cs * cs);
  }
}
