// The value of each order in the home currency.
#include <stdint.h>

void order_totals(long orders, long currencies, int cents[restrict orders],
                  int quantity[restrict orders], uint8_t currency[restrict orders],
                  double rate[restrict currencies], double total[restrict orders]) {
  for (long i = 0; i < orders; i++) {
    int64_t amount = (int64_t)cents[i] * quantity[i];
    total[i] = amount * rate[currency[i]] / 100;
  }
}
