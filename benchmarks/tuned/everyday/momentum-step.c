// One step of stochastic gradient descent with momentum and weight decay.
void momentum_step(long n, float rate, float momentum, float decay, float gradient[restrict n],
                   float velocity[restrict n], float weight[restrict n]) {
  for (long i = 0; i < n; i++) {
    float g = gradient[i] + decay * weight[i];
    velocity[i] = momentum * velocity[i] + g;
    weight[i] -= rate * velocity[i];
  }
}
