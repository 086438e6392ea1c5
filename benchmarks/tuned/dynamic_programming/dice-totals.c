// The ways to throw each total with more and more dice, modulo a prime.
static long minl(long a, long b) { return a < b ? a : b; }

void dice_totals(long dice, long totals, long faces, int ways[restrict dice + 1][totals]) {
  for (long s = 0; s < totals; s++)
    ways[0][s] = s == 0;
  for (long d = 1; d <= dice; d++)
    for (long s = 0; s < totals; s++) {
      int sum = 0;
      for (long face = 1; face <= minl(faces, s); face++)
        sum = (sum + ways[d - 1][s - face]) % 1000000007;
      ways[d][s] = sum;
    }
}
