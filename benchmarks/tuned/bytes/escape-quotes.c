// Copies a string with a backslash before each quote and backslash.
void escape_quotes(long n, char text[restrict n], char out[restrict 2 * n],
                   int result[restrict 1]) {
  long length = 0;
  for (long i = 0; i < n; i++) {
    char c = text[i];
    if (c == '"' || c == '\\')
      out[length++] = '\\';
    out[length++] = c;
  }
  result[0] = length;
}
