#pragma once

// An interpreter of the PTX that ikbench ships. It knows only the instructions that those kernels
// need, and refuses any other, as it does an access outside an allocation.

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/fake_drivers/stream.h"

namespace fake {

inline constexpr int kInvalidPtx = 218;
inline constexpr int kNoSuchKernel = 500;
inline constexpr int kIllegalAddress = 700;
inline constexpr int kMisalignedAddress = 716;

struct Instruction {
  enum class Op {
    Mov,
    Cvt,
    Add,
    Sub,
    Mul,
    Mad,
    Div,
    Rem,
    Neg,
    Not,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Selp,
    Fma,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Load,
    Store,
    AtomicAdd,
    Branch,
    Return,
  };
  Op op = Op::Return;
  /// Of the operands, and of the result.
  int bits = 64;
  int result_bits = 64;
  bool is_signed = false;
  bool is_float = false;
  /// Registers, in the order written. Constants and parameters have registers too.
  std::vector<std::size_t> operands;
  /// Of an access to memory: a register, and the bytes beyond it.
  std::size_t base = 0;
  std::int64_t offset = 0;
  /// It runs if that register is `expected`.
  std::size_t guard = 0;
  bool expected = false;
  /// Where a branch goes.
  std::size_t target = 0;
};

struct Kernel {
  // Registers with a fixed place. The parameters follow them.
  enum : std::size_t { kZero, kThread, kThreads, kBlock, kBlocks, kFirstParameter };

  std::size_t parameters = 0;
  /// As each thread starts.
  std::vector<std::uint64_t> registers;
  std::vector<Instruction> code;
};

using Module = std::map<std::string, Kernel>;

/// Refuses with kInvalidPtx, and says why on stderr.
Module parse_ptx(const std::string& text);
/// Stands for what the fake HIP and OpenCL compile from our source.
const Module& shipped_module();
const Kernel& kernel_in(const Module& module, const std::string& name);

/// Runs its threads one after another, in the stream's order and with the GPU's faults.
void launch(Stream& stream, const Kernel& kernel, std::uint64_t blocks, std::uint64_t threads,
            const std::vector<std::uint64_t>& arguments);
/// With the sizes and the arguments as CUDA and HIP take them.
void launch(Stream& stream, const Kernel& kernel, const std::array<unsigned, 7>& sizes,
            void** arguments);

}  // namespace fake
