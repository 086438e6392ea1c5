// The interface between measure.cu and the file that bundle.py generates for each kernel.
#pragma once
#include <stdint.h>

#include "port.cuh"

enum class Element { i8, i32, f32, f64 };
enum class Initializer { uniform, spd, decaying };

struct ArraySpec {
  const char *name;
  Element element;
  int rank, shape[3];
  Initializer initializer;
  double low, high;
};

// A kernel at one set of sizes.
struct Problem {
  const ArraySpec *arrays;
  int array_count;
  // Calls a C interface of vd-build. One with static shapes has no size parameters.
  void (*call_object)(void *function, bool is_static, void *const *descriptors);
  // Null if the kernel has no port.
  void (*call_port)(void *const *arrays);
};

extern const char kernel_name[], kernel_group[], interface_name[];
extern const Problem small_problem, large_problem;

template <class... Arguments> void call_function(void *function, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
}
