// Flow-shop scheduling: when the last machine finishes, for each candidate order of the jobs.
static int max(int a, int b) { return a > b ? a : b; }

void flow_shop(long orders, long jobs, long machines, short order[restrict orders][jobs],
               unsigned char duration[restrict jobs][machines],
               int finish[restrict jobs + 1][machines + 1], int makespan[restrict orders]) {
  for (long m = 0; m <= machines; m++)
    finish[0][m] = 0;
  for (long o = 0; o < orders; o++) {
    for (long j = 1; j <= jobs; j++) {
      int job = order[o][j - 1];
      finish[j][0] = 0;
      for (long m = 1; m <= machines; m++)
        finish[j][m] = max(finish[j - 1][m], finish[j][m - 1]) + duration[job][m - 1];
    }
    makespan[o] = finish[jobs][machines];
  }
}
