// Work whose amount is known, and a neighbour that disturbs it.
//
//   work cpu UNITS       a chain of dependent arithmetic, 1,000 steps a unit
//   work memory UNITS    fills two arrays of 4 KiB a unit, and copies one to the other 8 times
//   work chase KIB       fills an array, and makes a million dependent reads in its last KIB
//   work neighbour SEED  copies 32 MiB arrays for 10 to 100 ms, sleeps for 50 to 300 ms, and so on

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static void keep(const void* data) {
  __asm__ volatile("" : : "r"(data) : "memory");
}

static char* filled(size_t bytes) {
  char* array = malloc(bytes + 1);
  if (array == NULL) abort();
  keep(memset(array, 1, bytes));
  return array;
}

static void compute(size_t units) {
  uint64_t state = 1;
  for (size_t step = 0; step < 1000 * units; ++step) {
    state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15U + 1;
  }
  keep((void*)(uintptr_t)state);
}

static void copy(size_t units) {
  const size_t bytes = 4096 * units;
  const char* from = filled(bytes);
  char* to = filled(bytes);
  for (int pass = 0; pass < 8; ++pass) keep(memcpy(to, from, bytes));
}

static void chase(size_t kibibytes) {
  const size_t reach = kibibytes << 10;
  // The same for both sides of a row, so that only the reads differ.
  const size_t bytes = reach <= 2 << 20 ? 2 << 20 : reach <= 16 << 20 ? 16 << 20 : 48 << 20;
  if (reach > bytes) abort();
  const char* set = filled(bytes) + bytes - reach;
  uint64_t state = 1;
  for (int step = 0; step < 1000000; ++step) {
    state = state * 0x5851f42d4c957f2dU + (uint64_t)set[((state >> 32) * reach) >> 32];
  }
  keep((void*)(uintptr_t)state);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double between(double low, double high) {
  return low + (high - low) * drand48();
}

/// Prints a line when it is ready, and ends with its parent.
static void disturb(size_t seed) {
  const size_t bytes = 32 << 20;
  const size_t piece = 1 << 20;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  srand48((long)seed);
  const char* from = filled(bytes);
  char* to = filled(bytes);
  if (puts("ready") < 0 || fflush(stdout) != 0) return;
  for (size_t at = 0;;) {
    const double end = now() + between(0.01, 0.1);
    for (; now() < end; at = (at + piece) % bytes) keep(memcpy(to + at, from + at, piece));
    usleep((useconds_t)(1e6 * between(0.05, 0.3)));
  }
}

int main(int argc, char** argv) {
  const char* kind = argc == 3 ? argv[1] : "";
  void (*work)(size_t) = NULL;
  if (strcmp(kind, "cpu") == 0) work = compute;
  if (strcmp(kind, "memory") == 0) work = copy;
  if (strcmp(kind, "chase") == 0) work = chase;
  if (strcmp(kind, "neighbour") == 0) work = disturb;
  if (work == NULL) {
    fputs("usage: work cpu|memory|chase|neighbour NUMBER\n", stderr);
    return 2;
  }
  work(strtoul(argv[2], NULL, 10));
  return 0;
}
