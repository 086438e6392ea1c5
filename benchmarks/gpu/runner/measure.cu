// Checks or times one kernel: `NAME PHASE LIBRARY...`. Prints a row for report.c for each library.
//
// The phase `time` compares with the port at the large sizes. Any other compares with the CPU
// reference at the small sizes. A library under static/ has static shapes.
#include <dlfcn.h>
#include <string.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <string>

#include "arrays.cuh"

using Call = std::function<void()>;

constexpr size_t max_run_count = 15;
constexpr double budget_ms = 200;

static void print_row(const char *phase, const std::string &label, const char *status,
                      double our_ms = 0, double port_ms = 0, double copy_ms = 0) {
  printf("%s %s %s %s %g %g %g\n", phase, label.c_str(), kernel_group, status, our_ms, port_ms,
         copy_ms);
  fflush(stdout);
}

static bool is_static(const std::string &path) { return path.rfind("static/", 0) == 0; }

static std::string get_label(const std::string &path) {
  size_t start = path.rfind('/') + 1;
  return path.substr(start, path.rfind('.') - start);
}

// Returns a call of the library at `path` on `buffers`, or an empty call if it cannot be loaded.
static Call load_call(const std::string &path, const Problem &problem, const Buffers &buffers) {
  void *library = dlopen(path.c_str(), RTLD_NOW);
  void *function = library ? dlsym(library, interface_name) : nullptr;
  if (!function) {
    fprintf(stderr, "%s\n", dlerror());
    return {};
  }
  // A descriptor holds the allocated and aligned pointers, the offset, the sizes and the strides.
  std::vector<std::array<int64_t, 9>> descriptors(problem.array_count);
  for (int k = 0; k < problem.array_count; k++) {
    const ArraySpec &spec = problem.arrays[k];
    descriptors[k][1] = reinterpret_cast<int64_t>(buffers[k]);
    for (int axis = spec.rank - 1, stride = 1; axis >= 0; stride *= spec.shape[axis--]) {
      descriptors[k][3 + axis] = spec.shape[axis];
      descriptors[k][3 + spec.rank + axis] = stride;
    }
  }
  return [=, has_static_shapes = is_static(path)]() mutable {
    void *pointers[16];
    for (size_t k = 0; k < descriptors.size(); k++) pointers[k] = descriptors[k].data();
    problem.call_object(function, has_static_shapes, pointers);
  };
}

static double time_once(const Call &restore, const Call &call) {
  restore();
  auto start = std::chrono::steady_clock::now();
  call();
  CHECK(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

// Returns the median time in ms. The first run loads code, so it counts only if it takes more than
// `single_run_ms`.
static double time_call(const Call &restore, const Call &call, double single_run_ms) {
  if (double first_ms = time_once(restore, call); first_ms > single_run_ms) return first_ms;
  std::vector<double> times;
  for (double total_ms = 0; times.size() < max_run_count && total_ms < budget_ms;)
    total_ms += times.emplace_back(time_once(restore, call));
  std::sort(times.begin(), times.end());
  return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
}

// Returns the time of a device-to-device copy that reads and writes as many bytes as the arrays have.
static double time_copy(const Problem &problem) {
  size_t byte_count = 0;
  for (int k = 0; k < problem.array_count; k++) byte_count += count_bytes(problem.arrays[k]) / 2;
  void *source, *target;
  CHECK(cudaMalloc(&source, byte_count));
  CHECK(cudaMalloc(&target, byte_count));
  Call copy = [&] { CHECK(cudaMemcpy(target, source, byte_count, cudaMemcpyDeviceToDevice)); };
  return time_call([] {}, copy, INFINITY);
}

static void time_libraries(const std::vector<std::string> &paths) {
  const Problem &problem = large_problem;
  if (!problem.call_port) return;
  Buffers actual = allocate_arrays(problem), expected = allocate_arrays(problem);
  Call restore = [&] { fill_arrays(problem, actual); };
  double port_ms = time_call(restore, [&] { problem.call_port(actual.data()); }, 1000);
  copy_arrays(problem, expected, actual);
  double copy_ms = strcmp(kernel_group, "elementwise") == 0 ? time_copy(problem) : 0;
  for (const std::string &path : paths) {
    std::string label = get_label(path) + (is_static(path) ? "" : "@dynamic");
    fprintf(stderr, "timing %s; its port takes %g ms\n", label.c_str(), port_ms);
    Call call = load_call(path, problem, actual);
    // Our first call also compiles the PTX.
    double our_ms = call ? time_call(restore, call, 5000) : 0;
    const char *status =
        call ? compare_arrays(problem, label.c_str(), expected, actual) : "not-built";
    print_row("time", label, status, our_ms, port_ms, copy_ms);
  }
}

static void check_libraries(const char *phase, const std::vector<std::string> &paths) {
  const Problem &problem = small_problem;
  Buffers actual = allocate_arrays(problem), expected = allocate_arrays(problem), host;
  for (int k = 0; k < problem.array_count; k++)
    host.push_back(malloc(count_bytes(problem.arrays[k])));
  Call reference = load_call(std::string("reference/") + kernel_name + ".so", problem, host);
  if (!reference) return print_row(phase, kernel_name, "no-reference");
  fill_arrays(problem, expected);
  copy_arrays(problem, host, expected);
  reference();
  copy_arrays(problem, expected, host);
  auto check_call = [&](const std::string &label, const Call &call) {
    if (!call) return print_row(phase, label, "not-built");
    time_once([&] { fill_arrays(problem, actual); }, call);
    print_row(phase, label, compare_arrays(problem, label.c_str(), expected, actual));
  };
  if (problem.call_port)
    check_call(std::string(kernel_name) + "@port", [&] { problem.call_port(actual.data()); });
  for (const std::string &path : paths) check_call(get_label(path), load_call(path, problem, actual));
}

int main(int argc, char **argv) {
  if (argc < 2) return fprintf(stderr, "usage: %s time|check LIBRARY...\n", argv[0]), 2;
  // Our objects' driver calls bind to this, because not every toolkit has a stub to link with.
  dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
  std::vector<std::string> paths(argv + 2, argv + argc);
  if (strcmp(argv[1], "time") == 0) time_libraries(paths);
  else check_libraries(argv[1], paths);
}
