/* A CUDA driver without a GPU. It checks each call against the driver API's documented rules.
 *
 * A device pointer is an inaccessible mapping, so host code that follows one crashes. A launch
 * only joins a queue, which runs at the next copy or synchronisation, through `fake_run_kernel`.
 */
#include <cuda.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_COUNT = 256, MAX_PARAMETERS = 64, LOG_BYTES = 1 << 16 };

struct CUmod_st { char *text; struct CUfunc_st *functions; };
struct CUfunc_st {
  struct CUfunc_st *next;
  char name[128];
  int parameter_count, parameter_bytes[MAX_PARAMETERS], max_shared_bytes;
};
struct CUctx_st { int unused; };
typedef struct { char *address, *data; size_t size; int ordinal; } Allocation;
typedef struct { CUfunction function; uint64_t parameters[MAX_PARAMETERS]; } Launch;

/* What tests set and read. */
void (*fake_run_kernel)(const char *name, uint64_t *parameters);
char fake_log[LOG_BYTES], fake_violations[LOG_BYTES], fake_failing_function[64];
long fake_failure_delay, fake_failure_code, fake_free_bytes = 1L << 32;
long fake_allocation_count, fake_module_count, fake_retain_count, fake_push_count, fake_queue_size;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st primary_context;
static Allocation allocations[MAX_COUNT];
static Launch queue[MAX_COUNT];
static int is_initialized;
static __thread int context_depth;

static void append_line(char *text, const char *format, ...) {
  size_t length = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + length, LOG_BYTES - length, format, arguments);
  va_end(arguments);
}

static void unlock_mutex(int *unused) { pthread_mutex_unlock(&mutex); }

#define REQUIRE(condition, code)                                          \
  if (!(condition)) {                                                     \
    append_line(fake_violations, "%s needs %s\n", __func__, #condition); \
    return code;                                                          \
  }
#define ENTER                                                                      \
  __attribute__((cleanup(unlock_mutex))) int guard = pthread_mutex_lock(&mutex);   \
  if (!strcmp(fake_failing_function, __func__) && !fake_failure_delay--) return fake_failure_code;
#define ENTER_INITIALIZED ENTER REQUIRE(is_initialized, CUDA_ERROR_NOT_INITIALIZED)
#define ENTER_CONTEXT ENTER_INITIALIZED REQUIRE(context_depth > 0, CUDA_ERROR_INVALID_CONTEXT)

static Allocation *find_allocation(uint64_t address, size_t size) {
  for (Allocation *entry = allocations; entry < allocations + MAX_COUNT; entry++) {
    uint64_t offset = address - (uint64_t)entry->address;
    if (entry->address && offset < entry->size && size <= entry->size - offset) return entry;
  }
  return NULL;
}

/* Returns the storage of `size` bytes of device memory, or null unless one allocation has them. */
char *fake_resolve(uint64_t address, size_t size) {
  Allocation *entry = find_allocation(address, size);
  return entry ? entry->data + (address - (uint64_t)entry->address) : NULL;
}

/* Allocates as another library of the process would. */
uint64_t fake_allocate(size_t size, int ordinal) {
  Allocation *entry = allocations;
  while (entry->address) entry++;
  char *address = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *entry = (Allocation){address, memset(malloc(size), 0xCD, size), size, ordinal};
  return (uint64_t)address;
}

void fake_free(uint64_t address) {
  Allocation *entry = find_allocation(address, 1);
  munmap(entry->address, entry->size);
  free(entry->data);
  entry->address = NULL;
}

static void run_queue(void) {
  for (int index = 0; index < fake_queue_size && fake_run_kernel; index++)
    fake_run_kernel(queue[index].function->name, queue[index].parameters);
  fake_queue_size = 0;
}

CUresult cuGetErrorName(CUresult code, const char **name) {
  *name = code == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
          : code == CUDA_ERROR_NO_DEVICE   ? "CUDA_ERROR_NO_DEVICE"
          : code == CUDA_ERROR_INVALID_VALUE ? "CUDA_ERROR_INVALID_VALUE"
          : code == CUDA_ERROR_LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED" : NULL;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult code, const char **text) {
  *text = "description";
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  ENTER REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE)
  is_initialized = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER_INITIALIZED REQUIRE(ordinal == 0, CUDA_ERROR_INVALID_DEVICE)
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  ENTER_INITIALIZED
  return context_depth ? *device = 0 : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER_INITIALIZED REQUIRE(device == 0, CUDA_ERROR_INVALID_DEVICE)
  *context = &primary_context, fake_retain_count++;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  ENTER_INITIALIZED REQUIRE(device == 0 && fake_retain_count > 0, CUDA_ERROR_INVALID_CONTEXT)
  fake_retain_count--;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  ENTER_INITIALIZED
  REQUIRE(context == &primary_context && fake_retain_count > 0, CUDA_ERROR_INVALID_CONTEXT)
  context_depth++, fake_push_count++;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  ENTER_CONTEXT
  *context = &primary_context, context_depth--, fake_push_count--;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count,
                            CUjit_option *options, void **values) {
  if (option_count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
      options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES && !strcmp(fake_failing_function, __func__))
    snprintf(values[0], (size_t)values[1], "the log of the assembler");
  ENTER_CONTEXT REQUIRE(strstr(image, ".version") && strstr(image, ".target"), CUDA_ERROR_INVALID_PTX)
  *module = calloc(1, sizeof **module);
  (*module)->text = strdup(image), fake_module_count++;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER_CONTEXT
  run_queue();
  for (CUfunction function; (function = module->functions); free(function))
    module->functions = function->next;
  free(module->text), free(module), fake_module_count--;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *result, CUmodule module, const char *name) {
  ENTER_CONTEXT
  char declaration[160];
  snprintf(declaration, sizeof declaration, ".entry %s(", name);
  const char *text = strstr(module->text, declaration);
  REQUIRE(text, CUDA_ERROR_NOT_FOUND)
  CUfunction function = *result = calloc(1, sizeof *function);
  snprintf(function->name, sizeof function->name, "%s", name);
  function->next = module->functions, module->functions = function;
  function->max_shared_bytes = 48 << 10;
  for (const char *end = strchr(text, ')'); (text = strstr(text + 1, ".param .")) && text < end;)
    function->parameter_bytes[function->parameter_count++] = atoi(text + strlen(".param .u")) / 8;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER_CONTEXT
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_INVALID_VALUE)
  if (value > 227 << 10) return CUDA_ERROR_INVALID_VALUE;
  function->max_shared_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  ENTER_INITIALIZED
  Allocation *entry = find_allocation(address, 1);
  for (unsigned index = 0; index < count; index++) {
    int is_type = attributes[index] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    REQUIRE(is_type || attributes[index] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            CUDA_ERROR_INVALID_VALUE)
    *(int *)values[index] = !entry ? is_type ? 0 : CU_DEVICE_INVALID
                            : is_type ? CU_MEMORYTYPE_DEVICE : entry->ordinal;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  ENTER_CONTEXT REQUIRE(size > 0, CUDA_ERROR_INVALID_VALUE)
  if ((long)size > fake_free_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = fake_allocate(size, 0), fake_free_bytes -= size, fake_allocation_count++;
  append_line(fake_log, "allocate\n");
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  ENTER_CONTEXT
  Allocation *entry = find_allocation(address, 1);
  REQUIRE(entry && (CUdeviceptr)entry->address == address, CUDA_ERROR_INVALID_VALUE)
  REQUIRE(!fake_queue_size || *fake_failing_function || context_depth < fake_push_count,
          CUDA_ERROR_ILLEGAL_STATE)
  fake_free_bytes += entry->size, fake_allocation_count--;
  fake_free(address);
  append_line(fake_log, "free\n");
  return CUDA_SUCCESS;
}

static CUresult copy_rows(char *host, CUdeviceptr device, size_t width, size_t height,
                          size_t pitch, int is_upload) {
  char *data = fake_resolve(device, (height - 1) * pitch + width);
  REQUIRE(data && !find_allocation((uint64_t)host, 1), CUDA_ERROR_INVALID_VALUE)
  run_queue();
  for (size_t offset = 0, row = 0; row < height; row++, offset += pitch)
    memcpy((is_upload ? data : host) + offset, (is_upload ? host : data) + offset, width);
  append_line(fake_log, "%s %zu\n", is_upload ? "upload" : "download", width * height);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t size) {
  ENTER_CONTEXT
  return copy_rows((char *)source, target, size, 1, 0, 1);
}

CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t size) {
  ENTER_CONTEXT
  return copy_rows(target, source, size, 1, 0, 0);
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy) {
  ENTER_CONTEXT
  int is_upload = copy->srcMemoryType == CU_MEMORYTYPE_HOST;
  REQUIRE((is_upload ? copy->dstMemoryType : copy->srcMemoryType) == CU_MEMORYTYPE_DEVICE &&
          (is_upload || copy->dstMemoryType == CU_MEMORYTYPE_HOST), CUDA_ERROR_INVALID_VALUE)
  REQUIRE(!(copy->srcXInBytes | copy->srcY | copy->dstXInBytes | copy->dstY) &&
          copy->srcPitch == copy->dstPitch, CUDA_ERROR_NOT_SUPPORTED)
  REQUIRE(copy->WidthInBytes <= copy->srcPitch && copy->srcPitch <= INT32_MAX,
          CUDA_ERROR_INVALID_VALUE)
  return copy_rows(is_upload ? (char *)copy->srcHost : copy->dstHost,
                   is_upload ? copy->dstDevice : copy->srcDevice, copy->WidthInBytes, copy->Height,
                   copy->srcPitch, is_upload);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
  ENTER_CONTEXT
  REQUIRE(grid_x - 1 < INT32_MAX && grid_y - 1 < 65535 && grid_z - 1 < 65535 && block_x && block_y &&
          block_z && !stream && !extra, CUDA_ERROR_INVALID_VALUE)
  if ((uint64_t)block_x * block_y * block_z > 1024 || shared_bytes > function->max_shared_bytes)
    return CUDA_ERROR_INVALID_VALUE;
  if (fake_queue_size == MAX_COUNT) run_queue();
  Launch *launch = memset(&queue[fake_queue_size++], 0, sizeof *launch);
  launch->function = function;
  for (int index = 0; index < function->parameter_count; index++)
    memcpy(&launch->parameters[index], parameters[index], function->parameter_bytes[index]);
  append_line(fake_log, "launch\n");
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_CONTEXT REQUIRE(!stream, CUDA_ERROR_INVALID_HANDLE)
  run_queue();
  append_line(fake_log, "synchronize\n");
  return CUDA_SUCCESS;
}
