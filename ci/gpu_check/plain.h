// What the plain timings share. They share nothing with ikbench, so that they can be a check on it.

#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned long long Address;

static void *stream, *start, *stop;

static void* find(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  if (function == NULL) {
    fprintf(stderr, "plain CUDA: no library has %s\n", name);
    exit(1);
  }
  return function;
}

static void check(const char* name, int status) {
  if (status != 0) {
    fprintf(stderr, "plain CUDA: %s failed with error %d\n", name, status);
    exit(1);
  }
}

#define CALL(name, parameters, ...) check(#name, ((int(*) parameters)find(#name))(__VA_ARGS__))

// Makes the stream and the events, on device 0.
static void start_cuda(void) {
  if (dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL) == NULL) {
    fprintf(stderr, "plain CUDA: there is no NVIDIA driver: %s\n", dlerror());
    exit(1);
  }
  int device = 0;
  void* context = NULL;
  CALL(cuInit, (unsigned), 0);
  CALL(cuDeviceGet, (int*, int), &device, 0);
  CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, device);
  CALL(cuCtxSetCurrent, (void*), context);
  CALL(cuStreamCreate, (void**, unsigned), &stream, 0);
  CALL(cuEventCreate, (void**, unsigned), &start, 0);
  CALL(cuEventCreate, (void**, unsigned), &stop, 0);
}

static void start_timing(void) {
  CALL(cuEventRecord, (void*, void*), start, stream);
}

// In seconds.
static double stop_timing(void) {
  float milliseconds = 0;
  CALL(cuEventRecord, (void*, void*), stop, stream);
  CALL(cuEventSynchronize, (void*), stop);
  CALL(cuEventElapsedTime, (float*, void*, void*), &milliseconds, start, stop);
  return milliseconds / 1e3;
}

static int compare(const void* one, const void* other) {
  const double difference = *(const double*)one - *(const double*)other;
  return (difference > 0) - (difference < 0);
}

static double median(double* values, size_t count) {
  qsort(values, count, sizeof *values, compare);
  return values[count / 2];
}
