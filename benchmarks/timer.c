// Times calls from C, because a call from Python costs more than a small kernel does.
#include <string.h>
#include <time.h>

struct copy {
  void *to, *from;
  size_t bytes;
};

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

// The shortest of the calls that start within `seconds`. Each starts from the same inputs.
double shortest(void (*entry)(void *), void *arguments, struct copy *inputs, long count,
                double seconds) {
  double best = 1e30, deadline = now() + seconds;
  do {
    for (long k = 0; k < count; k++)
      memcpy(inputs[k].to, inputs[k].from, inputs[k].bytes);
    double start = now();
    entry(arguments);
    double elapsed = now() - start;
    best = elapsed < best ? elapsed : best;
  } while (now() < deadline);
  return best;
}

// The mean time of `calls` calls, with the copies that reset their inputs.
double average(void (*entry)(void *), void *arguments, struct copy *inputs, long count,
               long calls) {
  double start = now();
  for (long call = 0; call < calls; call++) {
    for (long k = 0; k < count; k++)
      memcpy(inputs[k].to, inputs[k].from, inputs[k].bytes);
    entry(arguments);
  }
  return (now() - start) / calls;
}
