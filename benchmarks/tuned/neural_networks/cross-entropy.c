// The cross-entropy loss of each sample with label smoothing, and its gradient in the logits.
#include <math.h>

void cross_entropy(long samples, long classes, float smoothing,
                   float logit[restrict samples][classes], int label[restrict samples],
                   float loss[restrict samples], float gradient[restrict samples][classes]) {
  for (long s = 0; s < samples; s++) {
    float top = logit[s][0];
    for (long c = 1; c < classes; c++)
      top = logit[s][c] > top ? logit[s][c] : top;
    float total = 0.0f;
    for (long c = 0; c < classes; c++)
      total += expf(logit[s][c] - top);
    float normaliser = top + logf(total), sum = 0.0f;
    for (long c = 0; c < classes; c++) {
      float target = smoothing / classes + (c == label[s] ? 1.0f - smoothing : 0.0f);
      float log_probability = logit[s][c] - normaliser;
      sum -= target * log_probability;
      gradient[s][c] = expf(log_probability) - target;
    }
    loss[s] = sum;
  }
}
