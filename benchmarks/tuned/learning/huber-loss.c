// The mean Huber loss of each sample of a batch.
#include <math.h>

void huber_loss(long batch, long outputs, float delta, float prediction[restrict batch][outputs],
                float target[restrict batch][outputs], float loss[restrict batch]) {
  for (long b = 0; b < batch; b++) {
    float total = 0;
    for (long j = 0; j < outputs; j++) {
      float error = fabsf(prediction[b][j] - target[b][j]);
      if (error <= delta)
        total += 0.5f * error * error;
      else
        total += delta * (error - 0.5f * delta);
    }
    loss[b] = total / outputs;
  }
}
