// Calls one entry of a shared library. Usage: driver LIBRARY ENTRY. qemu.py has the other end.
//
// Each request on stdin: the count of regions; for each its host address, size and bytes; then the
// size and bytes of the entry's buffer. Each reply on stdout: the regions' bytes, the buffer, and
// the length and text of the error message.
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// What tools/runtime/loader.py supplies to a program.
static void stop_workers(void) {}
uint64_t keys[6] __asm__("vd.key") = {[5] = (uint64_t)stop_workers};

static void read_bytes(void *destination, uint64_t size) {
  if (fread(destination, 1, size, stdin) != size) exit(0);
}

static uint64_t read_word(void) {
  uint64_t word;
  read_bytes(&word, sizeof word);
  return word;
}

int main(int argc, char **argv) {
  for (int i = 0; i < 3; i++) pthread_key_create((pthread_key_t *)&keys[i], NULL);
  void *library = dlopen(argv[1], RTLD_NOW);
  const char *(*entry)(void *) = library ? dlsym(library, argv[2]) : NULL;
  if (!entry) return fprintf(stderr, "%s\n", dlerror()), 1;
  uint64_t page = getpagesize();
  for (;;) {
    uint64_t count = read_word();
    struct { uint64_t host, size; char *data; } regions[count + 1], *region, *end = regions + count;
    for (region = regions; region < end; region++) {
      region->host = read_word();
      region->size = read_word();
      region->data = mmap(0, region->size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      region->data += page;
      mprotect(region->data, region->size, PROT_READ | PROT_WRITE);
      read_bytes(region->data, region->size);
    }
    uint64_t size = read_word(), buffer[size / 8 + 1];
    read_bytes(buffer, size);
    // Relocate the data pointers. One with a static offset may lie a little before its region.
    for (uint64_t *word = buffer; word < buffer + size / 8; word++)
      for (region = regions; region < end; region++)
        if (*word - (region->host - page + 1) < region->size + page) {
          *word += (uint64_t)region->data - region->host;
          break;
        }
    const char *message = entry(buffer);
    uint64_t length = message ? strlen(message) : 0;
    for (region = regions; region < end; region++) fwrite(region->data, 1, region->size, stdout);
    fwrite(buffer, 1, size, stdout);
    fwrite(&length, sizeof length, 1, stdout);
    fwrite(message, 1, length, stdout);
    fflush(stdout);
  }
}
