// Counts the occurrences of a pattern in a text by direct comparison.
void substring_count(long n, long length, char text[restrict n], char pattern[restrict length],
                     int result[restrict 1]) {
  int count = 0;
  for (long i = 0; i <= n - length; i++) {
    long j = 0;
    while (j < length && text[i + j] == pattern[j])
      j++;
    if (j == length)
      count++;
  }
  result[0] = count;
}
