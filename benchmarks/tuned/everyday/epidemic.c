// A daily SIR epidemic model for each region, which records the infected fraction.
void epidemic(long regions, long days, float recovery, float contact[restrict regions],
              float seed[restrict regions], float curve[restrict regions][days]) {
  for (long r = 0; r < regions; r++) {
    float infected = seed[r], susceptible = 1 - infected;
    for (long d = 0; d < days; d++) {
      float cases = contact[r] * susceptible * infected;
      susceptible -= cases;
      infected += cases - recovery * infected;
      curve[r][d] = infected;
    }
  }
}
