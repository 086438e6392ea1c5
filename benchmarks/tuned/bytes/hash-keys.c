// The 32-bit FNV-1a hash of each fixed-length key.
#include <stdint.h>

void hash_keys(long keys, long length, uint8_t key[restrict keys][length],
               uint32_t out[restrict keys]) {
  for (long i = 0; i < keys; i++) {
    uint32_t hash = 2166136261u;
    for (long j = 0; j < length; j++) {
      hash ^= key[i][j];
      hash *= 16777619u;
    }
    out[i] = hash;
  }
}
