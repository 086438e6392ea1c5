// The number of lines in a text and the length of the longest.
#include <stdint.h>

void longest_line(long n, uint8_t text[restrict n], int result[restrict 2]) {
  int lines = 0, length = 0, longest = 0;
  for (long i = 0; i < n; i++) {
    if (text[i] == '\n') {
      lines++;
      length = 0;
    } else {
      length++;
      if (length > longest)
        longest = length;
    }
  }
  result[0] = lines;
  result[1] = longest;
}
