// Allocates, initialises and compares a problem's arrays on the device.
#pragma once
#include <vector>

#include "problem.cuh"

using Buffers = std::vector<void *>;

inline int count_elements(const ArraySpec &spec) {
  int count = 1;
  for (int axis = 0; axis < spec.rank; axis++) count *= spec.shape[axis];
  return count;
}

inline size_t count_bytes(const ArraySpec &spec) {
  size_t element_bytes = spec.element == Element::i8 ? 1 : spec.element == Element::f64 ? 8 : 4;
  return count_elements(spec) * element_bytes;
}

inline Buffers allocate_arrays(const Problem &problem) {
  Buffers buffers(problem.array_count);
  for (int k = 0; k < problem.array_count; k++)
    CHECK(cudaMalloc(&buffers[k], count_bytes(problem.arrays[k])));
  return buffers;
}

inline void copy_arrays(const Problem &problem, const Buffers &targets, const Buffers &sources) {
  for (int k = 0; k < problem.array_count; k++)
    CHECK(cudaMemcpy(targets[k], sources[k], count_bytes(problem.arrays[k]), cudaMemcpyDefault));
  CHECK(cudaDeviceSynchronize());
}

// Returns a number in [0, 1) with 53 pseudorandom bits.
__device__ inline double hash_index(uint64_t seed, uint64_t index) {
  uint64_t bits = (seed << 32) + index + 1;
  for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return (bits >> 11) * 0x1p-53;
}

// The distributions are those of INITIALIZERS in harness/kernel_suite.py.
__global__ void fill_array(ArraySpec spec, int seed, int count, void *data) {
  int index = get_x(), n = spec.shape[0];
  if (index >= count) return;
  double value = hash_index(seed, index);
  if (spec.initializer == Initializer::spd) {
    int i = index / n, j = index % n;
    value = (value + hash_index(seed, j * n + i)) / 2 + (i == j ? n : 0);
  } else if (spec.initializer == Initializer::decaying) {
    value = (1 + hash_index(seed, 0)) / 2 / (index + 2);
  } else {
    value = spec.low + (spec.high - spec.low) * value;
  }
  switch (spec.element) {
    case Element::i8: static_cast<int8_t *>(data)[index] = floor(value); break;
    case Element::i32: static_cast<int32_t *>(data)[index] = floor(value); break;
    case Element::f32: static_cast<float *>(data)[index] = value; break;
    case Element::f64: static_cast<double *>(data)[index] = value; break;
  }
}

inline void fill_arrays(const Problem &problem, const Buffers &buffers) {
  for (int k = 0; k < problem.array_count; k++) {
    int count = count_elements(problem.arrays[k]);
    launch_1d(fill_array, count, problem.arrays[k], k, count, buffers[k]);
  }
  CHECK(cudaDeviceSynchronize());
}

struct Comparison { int mismatch_count, first_mismatch, nonfinite_count; };

template <class Bits>
__global__ void compare_bits(int count, Bits exponent_mask, const void *expected,
                             const void *actual, Comparison *result) {
  int index = get_x();
  if (index >= count) return;
  Bits bits = static_cast<const Bits *>(expected)[index];
  if (exponent_mask && (bits & exponent_mask) == exponent_mask)
    atomicAdd(&result->nonfinite_count, 1);
  if (bits != static_cast<const Bits *>(actual)[index]) {
    atomicAdd(&result->mismatch_count, 1);
    atomicMin(&result->first_mismatch, index);
  }
}

inline Comparison compare_array(const ArraySpec &spec, const void *expected, const void *actual) {
  static Comparison *device_result;
  if (!device_result) CHECK(cudaMalloc(&device_result, sizeof(Comparison)));
  int count = count_elements(spec);
  Comparison result{0, count, 0};
  CHECK(cudaMemcpy(device_result, &result, sizeof result, cudaMemcpyDefault));
  auto compare = [&](auto mask) {
    launch_1d(compare_bits<decltype(mask)>, count, count, mask, expected, actual, device_result);
  };
  switch (spec.element) {
    case Element::i8: compare(uint8_t{0}); break;
    case Element::i32: compare(uint32_t{0}); break;
    case Element::f32: compare(uint32_t{0xff} << 23); break;
    case Element::f64: compare(uint64_t{0x7ff} << 52); break;
  }
  CHECK(cudaMemcpy(&result, device_result, sizeof result, cudaMemcpyDefault));
  return result;
}

// Returns the status for the report, and prints the details of a failure to stderr.
inline const char *compare_arrays(const Problem &problem, const char *label,
                                  const Buffers &expected, const Buffers &actual) {
  bool has_mismatch = false, has_nonfinite = false;
  for (int k = 0; k < problem.array_count; k++) {
    const ArraySpec &spec = problem.arrays[k];
    Comparison result = compare_array(spec, expected[k], actual[k]);
    if (result.mismatch_count)
      fprintf(stderr, "%s: %d of %d elements of %s differ, first at flat index %d\n", label,
              result.mismatch_count, count_elements(spec), spec.name, result.first_mismatch);
    has_mismatch |= result.mismatch_count > 0;
    has_nonfinite |= result.nonfinite_count > 0;
  }
  // Infinities and NaNs absorb errors, so their equality proves little.
  return has_mismatch ? "bits-differ" : has_nonfinite ? "not-finite" : "ok";
}
