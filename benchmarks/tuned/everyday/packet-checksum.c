// The ones' complement Internet checksum of each packet.
#include <stdint.h>

void packet_checksum(long packets, long words, uint16_t data[restrict packets][words],
                     uint16_t checksum[restrict packets]) {
  for (long p = 0; p < packets; p++) {
    uint32_t total = 0;
    for (long i = 0; i < words; i++)
      total += data[p][i];
    while (total >> 16)
      total = (total & 0xffff) + (total >> 16);
    checksum[p] = ~total;
  }
}
