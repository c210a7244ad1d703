#pragma once

// The part of cuBLASLt that we call. hipBLASLt has the same functions under another prefix, with
// other constants. The tests check cuBLASLt's against cublasLt.h.

#include <cstddef>
#include <cstdint>

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::blas {

using Status = int;
using Session = void*;
using Operation = void*;
using Layout = void*;
using Preference = void*;

inline constexpr Status kSuccess = 0;

inline constexpr int kFloat32 = 0;
inline constexpr int kFloat16 = 2;
inline constexpr int kBrainFloat16 = 14;
inline constexpr int kFloat8 = 28;
/// The MI300's own, whose exponent has a bias of 8.
inline constexpr int kFloat8Fnuz = 1000;
inline constexpr int kPreferenceWorkspace = 1;

struct Constants {
  int compute_fp32;
  int compute_tf32;
  int attribute_transpose_a;
  int transposed;
};

inline constexpr Constants kCublas{68, 77, 3, 1};
inline constexpr Constants kHipblas{2, 6, 0, 112};

/// Room for either library's heuristic result, which starts with the algorithm.
struct Choice {
  std::uint64_t words[32] = {};
};

template <SymbolName Prefix>
struct Api {
  SharedLibrary library;

  Symbol<Prefix + "Create", Status(Session*)> create{library};
  Symbol<Prefix + "Destroy", Status(Session)> destroy{library};
  Symbol<Prefix + "MatmulDescCreate", Status(Operation*, int, int)> create_operation{library};
  Symbol<Prefix + "MatmulDescSetAttribute", Status(Operation, int, const void*, std::size_t)>
      set_attribute{library};
  Symbol<Prefix + "MatmulDescDestroy", Status(Operation)> destroy_operation{library};
  Symbol<Prefix + "MatrixLayoutCreate",
         Status(Layout*, int, std::uint64_t, std::uint64_t, std::int64_t)>
      create_layout{library};
  Symbol<Prefix + "MatrixLayoutDestroy", Status(Layout)> destroy_layout{library};
  Symbol<Prefix + "MatmulPreferenceCreate", Status(Preference*)> create_preference{library};
  Symbol<Prefix + "MatmulPreferenceSetAttribute", Status(Preference, int, const void*, std::size_t)>
      set_preference{library};
  Symbol<Prefix + "MatmulPreferenceDestroy", Status(Preference)> destroy_preference{library};
  Symbol<Prefix + "MatmulAlgoGetHeuristic",
         Status(Session, Operation, Layout, Layout, Layout, Layout, Preference, int, Choice*, int*)>
      choose{library};
  /// alpha, A, B, beta, C and D, each matrix with its layout; the algorithm; a workspace; a stream.
  Symbol<Prefix + "Matmul", Status(Session, Operation, const void*, const void*, Layout,
                                   const void*, Layout, const void*, const void*, Layout, void*,
                                   Layout, const Choice*, void*, std::size_t, void*)>
      multiply{library};
};

}  // namespace ikbench::platform::blas
