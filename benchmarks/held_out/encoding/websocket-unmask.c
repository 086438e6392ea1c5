// Unmasks a WebSocket payload in place with its four-byte key.
#include <stdint.h>

void websocket_unmask(long n, uint8_t key[restrict 4], uint8_t payload[restrict n]) {
  for (long i = 0; i < n; i++)
    payload[i] ^= key[i % 4];
}
