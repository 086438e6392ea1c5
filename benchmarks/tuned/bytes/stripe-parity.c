// The XOR parity block of a RAID stripe.
#include <stdint.h>

void stripe_parity(long length, long disks, uint8_t data[restrict disks][length],
                   uint8_t parity[restrict length]) {
  for (long i = 0; i < length; i++) {
    uint8_t value = 0;
    for (long d = 0; d < disks; d++)
      value ^= data[d][i];
    parity[i] = value;
  }
}
