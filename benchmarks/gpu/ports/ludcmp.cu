#include "lu-factors.cuh"

// The substitutions have no parallel loop. The host runs them, because a copy of A takes less time
// than one GPU thread would.
void run_port(Out<n> A, In<> b, Out<> x, Out<> y) {
  static double factors[n][n], solution[n];
  factor_matrix(A);
  CHECK(cudaMemcpy(factors, A, sizeof factors, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(solution, b, sizeof solution, cudaMemcpyDeviceToHost));
  for (int i = 0; i < n; i++) {
    double w = solution[i];
    for (int j = 0; j < i; j++) w -= factors[i][j] * solution[j];
    solution[i] = w;
  }
  CHECK(cudaMemcpy(y, solution, sizeof solution, cudaMemcpyHostToDevice));
  for (int i = n - 1; i >= 0; i--) {
    double w = solution[i];
    for (int j = i + 1; j < n; j++) w -= factors[i][j] * solution[j];
    solution[i] = w / factors[i][i];
  }
  CHECK(cudaMemcpy(x, solution, sizeof solution, cudaMemcpyHostToDevice));
}
