// One step of the AdamW optimiser, after the gradient is clipped to a norm of one.
#include <math.h>

static float minf(float a, float b) { return a < b ? a : b; }

void adamw(long n, float rate, float decay, float unbias1, float unbias2,
           float gradient[restrict n], float first[restrict n], float second[restrict n],
           float weight[restrict n]) {
  float squares = 0;
  for (long i = 0; i < n; i++)
    squares += gradient[i] * gradient[i];
  float clip = minf(1, 1 / (sqrtf(squares) + 1e-6f));
  for (long i = 0; i < n; i++) {
    float g = clip * gradient[i];
    first[i] = 0.9f * first[i] + 0.1f * g;
    second[i] = 0.999f * second[i] + 0.001f * g * g;
    float update = first[i] * unbias1 / (sqrtf(second[i] * unbias2) + 1e-8f);
    weight[i] -= rate * (update + decay * weight[i]);
  }
}
