// The longest palindromic subsequence of each stretch of a string, shortest stretches first.
static int max(int a, int b) { return a > b ? a : b; }

void palindrome(long n, unsigned char text[restrict n], short longest[restrict n][n]) {
  for (long i = 0; i < n; i++)
    longest[i][i] = 1;
  for (long span = 1; span < n; span++)
    for (long i = 0; i < n - span; i++) {
      long j = i + span;
      if (text[i] == text[j])
        longest[i][j] = longest[i + 1][j - 1] + 2;
      else
        longest[i][j] = max(longest[i + 1][j], longest[i][j - 1]);
    }
}
