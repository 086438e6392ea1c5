// Validates the Luhn check digit of 16-digit card numbers.
#include <stdint.h>

void luhn_check(long n, uint8_t digits[restrict n][16], uint8_t valid[restrict n]) {
  for (long i = 0; i < n; i++) {
    int sum = 0;
    for (long k = 0; k < 16; k++) {
      int digit = digits[i][k] - '0';
      if (k % 2 == 0) {
        digit *= 2;
        if (digit > 9)
          digit -= 9;
      }
      sum += digit;
    }
    valid[i] = sum % 10 == 0;
  }
}
