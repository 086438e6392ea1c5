// Dynamic routing between capsules: three rounds of coupling, squashing and agreement.
#include <math.h>

void capsule_routing(long batch, long inputs, long outputs,
                     float vote[restrict batch][inputs][outputs][16],
                     float logit[restrict inputs][outputs],
                     float coupling[restrict inputs][outputs],
                     float pose[restrict batch][outputs][16]) {
  for (long b = 0; b < batch; b++) {
    for (long i = 0; i < inputs; i++)
      for (long j = 0; j < outputs; j++)
        logit[i][j] = 0.0f;
    for (long pass = 0; pass < 3; pass++) {
      for (long i = 0; i < inputs; i++) {
        float total = 0.0f;
        for (long j = 0; j < outputs; j++) {
          coupling[i][j] = expf(logit[i][j]);
          total += coupling[i][j];
        }
        for (long j = 0; j < outputs; j++)
          coupling[i][j] /= total;
      }
      for (long j = 0; j < outputs; j++) {
        float square = 0.0f;
        for (long d = 0; d < 16; d++) {
          float sum = 0.0f;
          for (long i = 0; i < inputs; i++)
            sum += coupling[i][j] * vote[b][i][j][d];
          pose[b][j][d] = sum;
          square += sum * sum;
        }
        float squash = sqrtf(square) / (1.0f + square);
        for (long d = 0; d < 16; d++)
          pose[b][j][d] *= squash;
      }
      for (long i = 0; i < inputs; i++)
        for (long j = 0; j < outputs; j++) {
          float agreement = 0.0f;
          for (long d = 0; d < 16; d++)
            agreement += vote[b][i][j][d] * pose[b][j][d];
          logit[i][j] += agreement;
        }
    }
  }
}
