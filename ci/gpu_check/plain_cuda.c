// Usage: plain-cuda MEBIBYTES
//
// Times pinned h2d, pinned d2h and d2d copies on CUDA device 0 in the plainest way, and prints the
// three rates on one line.

#define _GNU_SOURCE
#include <string.h>

#include "plain.h"

enum Direction { H2D, D2H, D2D, DIRECTIONS };
enum { WARM_UP_BATCHES = 2, BATCHES = 5, COPIES_IN_A_BATCH = 16 };

static void* host;
static Address first, second;
static size_t size;

static void set_up(void) {
  start_cuda();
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
  start_timing();
  for (int copy = 0; copy < COPIES_IN_A_BATCH; ++copy) enqueue(direction);
  return (double)size * COPIES_IN_A_BATCH / stop_timing() / 1e9;
}

static double median_rate(enum Direction direction) {
  double rates[BATCHES];
  for (int batch = 0; batch < WARM_UP_BATCHES; ++batch) time_batch(direction);
  for (int batch = 0; batch < BATCHES; ++batch) rates[batch] = time_batch(direction);
  return median(rates, BATCHES);
}

int main(int argc, char** argv) {
  size = argc == 2 ? strtoull(argv[1], NULL, 10) << 20 : 0;
  if (size == 0) {
    fputs("usage: plain-cuda MEBIBYTES\n", stderr);
    return 2;
  }
  set_up();
  for (enum Direction direction = H2D; direction < DIRECTIONS; ++direction) {
    printf("%.3fGB/s%c", median_rate(direction), direction == D2D ? '\n' : ' ');
  }
  return 0;
}
