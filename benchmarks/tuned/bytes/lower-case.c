// Converts ASCII text to lower case, in place.
void lower_case(long n, char text[restrict n]) {
  for (long i = 0; i < n; i++)
    if (text[i] >= 'A' && text[i] <= 'Z')
      text[i] += 'a' - 'A';
}
