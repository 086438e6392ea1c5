// One epoch of matrix factorisation for a recommender, by stochastic gradient descent.
void rating_factors(long ratings, long users, long items, long rank, float rate, float penalty,
                    int user[restrict ratings], int item[restrict ratings],
                    float rating[restrict ratings], float P[restrict users][rank],
                    float Q[restrict items][rank]) {
  for (long r = 0; r < ratings; r++) {
    int u = user[r], i = item[r];
    float error = rating[r];
    for (long k = 0; k < rank; k++)
      error -= P[u][k] * Q[i][k];
    for (long k = 0; k < rank; k++) {
      float p = P[u][k], q = Q[i][k];
      P[u][k] += rate * (error * q - penalty * p);
      Q[i][k] += rate * (error * p - penalty * q);
    }
  }
}
