// The kernels, for CUDA (through kernels.ptx), HIP and OpenCL. After a change, run ci/ptx.
//
// Every argument has 8 bytes. No kernel needs a particular number of threads, or shares memory
// within a block. workloads/support/device_kernels.h is their interface.

typedef unsigned long Word;

#if defined(__HIPCC_RTC__)
#define KERNEL extern "C" __global__ __launch_bounds__(256) void
#define FUNCTION static __device__ inline
#define GLOBAL
#define THREAD ((Word)blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS ((Word)gridDim.x * blockDim.x)
#define ATOMIC_ADD atomicAdd
#elif defined(IKBENCH_PTX)
#define KERNEL __kernel void
#define FUNCTION static inline
#define GLOBAL __global
#define REGISTER(name) ((Word)(unsigned)__nvvm_read_ptx_sreg_##name##_x())
#define THREAD (REGISTER(ctaid) * REGISTER(ntid) + REGISTER(tid))
#define THREADS (REGISTER(nctaid) * REGISTER(ntid))
#define ATOMIC_ADD __sync_fetch_and_add
#else
#define KERNEL __kernel void
#define FUNCTION
#define GLOBAL __global
#define THREAD ((Word)get_global_id(0))
#define THREADS ((Word)get_global_size(0))
#define ATOMIC_ADD atomic_add
#endif

// A GPU wants neighbouring threads on neighbouring addresses, and 16 bytes a load. A CPU wants a
// stretch for each thread, and a cache line a load.
#ifdef IKBENCH_CPU
#define WIDTH 8
#define FOR_EACH(i, count) \
  for (Word i = (count) * THREAD / THREADS, end = (count) * (THREAD + 1) / THREADS; i < end; ++i)
#else
#define WIDTH 2
#define FOR_EACH(i, count) \
  _Pragma("unroll 1") for (Word i = THREAD, stride = THREADS; i < (count); i += stride)
#endif

typedef Word Words __attribute__((ext_vector_type(WIDTH)));
typedef float Floats __attribute__((ext_vector_type(4)));

// Bandwidth. Each thread works on the four quarters of an array at once, so that several loads are
// in flight. `count` is in words, and a multiple of 32.

KERNEL read_array(GLOBAL const Words* from, Word count, GLOBAL Word* sums) {
  const Word quarter = count / WIDTH / 4;
  Words sum = 0;
  FOR_EACH(i, quarter) {
    sum += from[i] + from[i + quarter] + from[i + 2 * quarter] + from[i + 3 * quarter];
  }
  Word total = 0;
  for (int lane = 0; lane < WIDTH; ++lane) total += sum[lane];
  sums[THREAD] = total;
}

// Word i becomes start + i * step.
KERNEL write_array(GLOBAL Words* to, Word count, Word start, Word step) {
  const Word quarter = count / WIDTH / 4;
  Words first = 0;
  for (int lane = 0; lane < WIDTH; ++lane) first[lane] = start + lane * step;
  FOR_EACH(i, quarter) {
    for (int part = 0; part < 4; ++part)
      to[i + part * quarter] = first + (i + part * quarter) * WIDTH * step;
  }
}

KERNEL copy_array(GLOBAL Words* to, GLOBAL const Words* from, Word count) {
  const Word quarter = count / WIDTH / 4;
  FOR_EACH(i, quarter) {
    Words held[4];
    for (int part = 0; part < 4; ++part) held[part] = from[i + part * quarter];
    for (int part = 0; part < 4; ++part) to[i + part * quarter] = held[part];
  }
}

// STREAM's triad, on integers so that the result is exact.
KERNEL triad(GLOBAL Words* to, GLOBAL const Words* b, GLOBAL const Words* c, Word count) {
  const Word quarter = count / WIDTH / 4;
  FOR_EACH(i, quarter) {
    Words held[4];
    for (int part = 0; part < 4; ++part)
      held[part] = b[i + part * quarter] + c[i + part * quarter] * (Word)3;
    for (int part = 0; part < 4; ++part) to[i + part * quarter] = held[part];
  }
}

// Checks.

#define KEPT 16

typedef struct {
  Word index;
  Word expected;
  Word found;
} Mismatch;

typedef struct {
  unsigned launches;
  unsigned words;
  // Each of these has a place in `kept`, while there is room, for its first wrong word.
  unsigned threads;
  unsigned unused;
  Mismatch kept[KEPT];
} Mismatches;

FUNCTION void report(GLOBAL Mismatches* all, unsigned wrong, Word index, Word expected,
                     Word found) {
  if (THREAD == 0) ATOMIC_ADD(&all->launches, 1U);
  if (wrong == 0) return;
  ATOMIC_ADD(&all->words, wrong);
  const unsigned place = ATOMIC_ADD(&all->threads, 1U);
  if (place >= KEPT) return;
  all->kept[place].index = index;
  all->kept[place].expected = expected;
  all->kept[place].found = found;
}

FUNCTION Word pattern_at(Word i, Word start, Word step, Word is_hashed, Word flip) {
  const Word plain = start + i * step;
  Word hash = (plain ^ (plain >> 32)) * 0xd6e8feb86659fd93UL;
  hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93UL;
  return (is_hashed != 0 ? hash ^ (hash >> 32) : plain) ^ flip;
}

KERNEL fill(GLOBAL Word* words, Word count, Word start, Word step, Word is_hashed, Word flip) {
  FOR_EACH(i, count) words[i] = pattern_at(i, start, step, is_hashed, flip);
}

// Leaves the complement of the pattern behind.
KERNEL check_and_invert(GLOBAL Word* words, Word count, Word start, Word step, Word is_hashed,
                        Word flip, GLOBAL Mismatches* mismatches) {
  unsigned wrong = 0;
  Word index = 0, expected = 0, found = 0;
  FOR_EACH(i, count) {
    const Word right = pattern_at(i, start, step, is_hashed, flip);
    const Word seen = words[i];
    words[i] = ~right;
    if (seen != right && wrong++ == 0) index = i, expected = right, found = seen;
  }
  report(mismatches, wrong, index, expected, found);
}

// By their bits, so that no NaN slips through. Leaves every bit of `words` wrong.
KERNEL compare_and_spoil(GLOBAL Word* words, GLOBAL const Word* reference, Word count,
                         GLOBAL Mismatches* mismatches) {
  unsigned wrong = 0;
  Word index = 0, expected = 0, found = 0;
  FOR_EACH(i, count) {
    const Word right = reference[i];
    const Word seen = words[i];
    words[i] = ~right;
    if (seen != right && wrong++ == 0) index = i, expected = right, found = seen;
  }
  report(mismatches, wrong, index, expected, found);
}

// The product of an m × k and a k × n matrix, in tiles of 8 × 8 that stay in registers. `a` and the
// product are stored by columns, and `b` by rows.
KERNEL multiply(GLOBAL Floats* product, GLOBAL const Floats* a, GLOBAL const Floats* b, Word m,
                Word n, Word k) {
  FOR_EACH(tile, m / 8 * (n / 8)) {
    const Word row = tile % (m / 8) * 2;
    const Word column = tile / (m / 8) * 2;
    Floats upper[8], lower[8];
    _Pragma("unroll") for (int j = 0; j < 8; ++j) upper[j] = lower[j] = 0;
    _Pragma("unroll 1") for (Word p = 0; p < k; ++p) {
      const Floats above = a[p * (m / 4) + row], below = a[p * (m / 4) + row + 1];
      const Floats left = b[p * (n / 4) + column], right = b[p * (n / 4) + column + 1];
      _Pragma("unroll") for (int j = 0; j < 4; ++j) {
        upper[j] += above * left[j];
        lower[j] += below * left[j];
        upper[j + 4] += above * right[j];
        lower[j + 4] += below * right[j];
      }
    }
    _Pragma("unroll") for (int j = 0; j < 8; ++j) {
      product[(column * 4 + j) * (m / 4) + row] = upper[j];
      product[(column * 4 + j) * (m / 4) + row + 1] = lower[j];
    }
  }
}
