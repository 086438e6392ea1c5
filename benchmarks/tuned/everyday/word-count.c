// Counts the lines and the words of a text.
void word_count(long n, char text[restrict n], int counts[restrict 2]) {
  int lines = 0, words = 0, in_word = 0;
  for (long i = 0; i < n; i++) {
    char c = text[i];
    if (c == '\n')
      lines++;
    if (c == ' ' || c == '\n' || c == '\t') {
      in_word = 0;
    } else if (!in_word) {
      in_word = 1;
      words++;
    }
  }
  counts[0] = lines;
  counts[1] = words;
}
