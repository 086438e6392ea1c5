// The gradient of a leaky ReLU.
void relu_backward(long n, float slope, float x[restrict n], float upstream[restrict n],
                   float gradient[restrict n]) {
  for (long i = 0; i < n; i++)
    gradient[i] = x[i] > 0 ? upstream[i] : slope * upstream[i];
}
