#include "lu-factors.cuh"

void run_port(Out<n> A) { factor_matrix(A); }
