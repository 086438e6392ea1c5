// The waiting time of each customer in a single-server queue.
void queue_waits(long customers, double gap[restrict customers], double service[restrict customers],
                 double waits[restrict customers]) {
  double wait = 0;
  for (long i = 0; i < customers; i++) {
    waits[i] = wait;
    wait += service[i] - gap[i];
    if (wait < 0)
      wait = 0;
  }
}
