// The softmax of each row, shifted by the row's maximum.
#include <math.h>

static float max(float a, float b) { return a > b ? a : b; }

void softmax(long rows, long classes, float logits[restrict rows][classes],
             float out[restrict rows][classes]) {
  for (long i = 0; i < rows; i++) {
    float top = logits[i][0];
    for (long j = 1; j < classes; j++)
      top = max(logits[i][j], top);
    float sum = 0.0f;
    for (long j = 0; j < classes; j++) {
      float e = expf(logits[i][j] - top);
      out[i][j] = e;
      sum += e;
    }
    for (long j = 0; j < classes; j++)
      out[i][j] /= sum;
  }
}
