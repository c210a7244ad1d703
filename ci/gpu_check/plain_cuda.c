// Usage: plain-cuda MEBIBYTES
//
// Times pinned h2d, pinned d2h and d2d copies on CUDA device 0 in the plainest way, and prints the
// three rates on one line. It shares no code with ikbench, so that it can be a check on it.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long long Address;

enum Direction { H2D, D2H, D2D, DIRECTIONS };
enum { WARM_UP_BATCHES = 2, BATCHES = 5, COPIES_IN_A_BATCH = 16 };

static void *driver, *stream, *start, *stop, *host;
static Address first, second;
static size_t size;

static void* find(const char* name) {
  void* function = dlsym(driver, name);
  if (function == NULL) {
    fprintf(stderr, "plain-cuda: the driver has no %s\n", name);
    exit(1);
  }
  return function;
}

static void check(const char* name, int status) {
  if (status != 0) {
    fprintf(stderr, "plain-cuda: %s failed with CUDA error %d\n", name, status);
    exit(1);
  }
}

#define CALL(name, parameters, ...) check(#name, ((int(*) parameters)find(#name))(__VA_ARGS__))

static void set_up(void) {
  int device = 0;
  void* context = NULL;
  CALL(cuInit, (unsigned), 0);
  CALL(cuDeviceGet, (int*, int), &device, 0);
  CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, device);
  CALL(cuCtxSetCurrent, (void*), context);
  CALL(cuStreamCreate, (void**, unsigned), &stream, 0);
  CALL(cuEventCreate, (void**, unsigned), &start, 0);
  CALL(cuEventCreate, (void**, unsigned), &stop, 0);
  CALL(cuMemAlloc_v2, (Address*, size_t), &first, size);
  CALL(cuMemAlloc_v2, (Address*, size_t), &second, size);
  CALL(cuMemHostAlloc, (void**, size_t, unsigned), &host, size, 0);
  memset(host, 0x5A, size);
}

static void enqueue(enum Direction direction) {
  if (direction == H2D) {
    CALL(cuMemcpyHtoDAsync_v2, (Address, const void*, size_t, void*), first, host, size, stream);
  } else if (direction == D2H) {
    CALL(cuMemcpyDtoHAsync_v2, (void*, Address, size_t, void*), host, first, size, stream);
  } else {
    CALL(cuMemcpyDtoDAsync_v2, (Address, Address, size_t, void*), second, first, size, stream);
  }
}

// In GB/s.
static double time_batch(enum Direction direction) {
  float milliseconds = 0;
  CALL(cuEventRecord, (void*, void*), start, stream);
  for (int copy = 0; copy < COPIES_IN_A_BATCH; ++copy) enqueue(direction);
  CALL(cuEventRecord, (void*, void*), stop, stream);
  CALL(cuEventSynchronize, (void*), stop);
  CALL(cuEventElapsedTime, (float*, void*, void*), &milliseconds, start, stop);
  return (double)size * COPIES_IN_A_BATCH / milliseconds / 1e6;
}

static int compare(const void* one, const void* other) {
  const double difference = *(const double*)one - *(const double*)other;
  return (difference > 0) - (difference < 0);
}

static double median_rate(enum Direction direction) {
  double rates[BATCHES];
  for (int batch = 0; batch < WARM_UP_BATCHES; ++batch) time_batch(direction);
  for (int batch = 0; batch < BATCHES; ++batch) rates[batch] = time_batch(direction);
  qsort(rates, BATCHES, sizeof *rates, compare);
  return rates[BATCHES / 2];
}

int main(int argc, char** argv) {
  size = argc == 2 ? strtoull(argv[1], NULL, 10) << 20 : 0;
  if (size == 0) {
    fputs("usage: plain-cuda MEBIBYTES\n", stderr);
    return 2;
  }
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == NULL) {
    fprintf(stderr, "plain-cuda: there is no NVIDIA driver: %s\n", dlerror());
    return 1;
  }
  set_up();
  for (enum Direction direction = H2D; direction < DIRECTIONS; ++direction) {
    printf("%.3fGB/s%c", median_rate(direction), direction == D2D ? '\n' : ' ');
  }
  return 0;
}
