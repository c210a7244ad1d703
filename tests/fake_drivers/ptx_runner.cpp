#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tests/fake_drivers/ptx.h"

namespace fake {
namespace {

using Value = std::uint64_t;

Value cut(Value value, int bits) {
  return value << (64 - bits) >> (64 - bits);
}

float as_float(Value value) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(value));
}

class Runner {
 public:
  Runner(Gpu& gpu, const Kernel& kernel, const std::vector<Value>& arguments)
      : gpu_(gpu), kernel_(kernel), registers_(kernel.registers) {
    std::ranges::copy(arguments, registers_.begin() + Kernel::kFirstParameter);
    for (const Value address : arguments) {
      const Region region = find_region(reinterpret_cast<void*>(address), 0);
      if (region.gpu == &gpu) arrays_.emplace_back(address, region);
    }
  }

  /// Gives the simulated seconds.
  double run(Value blocks, Value threads) {
    registers_[Kernel::kBlocks] = blocks;
    registers_[Kernel::kThreads] = threads;
    for (Value block = 0; block < blocks; ++block) {
      for (Value thread = 0; thread < threads; ++thread) {
        registers_[Kernel::kBlock] = block;
        registers_[Kernel::kThread] = thread;
        run_thread();
      }
    }
    return std::max(bytes_ / gpu_.memory_rate, flop_ / gpu_.kernel_flops);
  }

 private:
  using Op = Instruction::Op;

  void run_thread() {
    for (std::size_t next = 0;;) {
      const Instruction& each = kernel_.code[next++];
      if ((registers_[each.guard] != 0) != each.expected) continue;
      switch (each.op) {
        case Op::Return: return;
        case Op::Branch: next = each.target; break;
        case Op::Load:
        case Op::Store: move(each); break;
        case Op::AtomicAdd: add_atomically(each); break;
        default: registers_[each.operands[0]] = cut(compute(each), each.result_bits);
      }
    }
  }

  Value compute(const Instruction& each) {
    const auto in = [&](std::size_t which) {
      const Value top = registers_[each.operands[which]] << (64 - each.bits);
      return each.is_signed ? static_cast<Value>(static_cast<std::int64_t>(top) >> (64 - each.bits))
                            : top >> (64 - each.bits);
    };
    const auto is_less = [&](std::size_t one, std::size_t other) {
      const Value sign = each.is_signed ? Value{1} << 63 : 0;
      return (in(one) ^ sign) < (in(other) ^ sign);
    };
    const auto raw = [&](std::size_t which) { return registers_[each.operands[which]]; };
    switch (each.op) {
      case Op::Add: return in(1) + in(2);
      case Op::Sub: return in(1) - in(2);
      case Op::Mul: return in(1) * in(2);
      case Op::Mad: return in(1) * in(2) + raw(3);
      case Op::Div: return in(1) / in(2);
      case Op::Rem: return in(1) % in(2);
      case Op::Neg: return 0 - in(1);
      case Op::Not: return ~in(1);
      case Op::And: return in(1) & in(2);
      case Op::Or: return in(1) | in(2);
      case Op::Xor: return in(1) ^ in(2);
      case Op::Shl: return in(1) << raw(2);
      case Op::Shr:
        return each.is_signed ? static_cast<Value>(static_cast<std::int64_t>(in(1)) >> raw(2))
                              : in(1) >> raw(2);
      case Op::Selp: return raw(3) != 0 ? in(1) : in(2);
      case Op::Eq: return in(1) == in(2);
      case Op::Ne: return in(1) != in(2);
      case Op::Lt: return is_less(1, 2);
      case Op::Le: return !is_less(2, 1);
      case Op::Gt: return is_less(2, 1);
      case Op::Ge: return !is_less(1, 2);
      case Op::Fma:
        flop_ += 2;
        return std::bit_cast<std::uint32_t>(
            std::fma(as_float(in(1)), as_float(in(2)), as_float(in(3))));
      default: return in(1);
    }
  }

  /// The array that an access is to, and its offset there.
  std::pair<const Region&, Value> locate(const Instruction& each, std::size_t size) const {
    const Value address = registers_[each.base] + static_cast<Value>(each.offset);
    require(address % size == 0, kMisalignedAddress);
    for (const auto& [start, region] : arrays_) {
      if (address >= start && address - start + size <= region.size)
        return {region, address - start};
    }
    throw Refusal{kIllegalAddress};
  }

  void move(const Instruction& each) {
    const auto size = static_cast<std::size_t>(each.bits / 8);
    auto [region, offset] = locate(each, size * each.operands.size());
    for (const std::size_t place : each.operands) {
      const bool is_aliased = static_cast<double>(offset) == gpu_.aliased_word;
      std::byte* cell = region.bytes + (is_aliased ? 0 : offset);
      Value value = 0;
      if (each.op == Op::Load) {
        std::memcpy(&value, cell, size);
        if (static_cast<double>(offset) == gpu_.stuck_word) value |= Value{1} << kStuckBit;
        registers_[place] = value;
      } else {
        value = registers_[place];
        if (each.is_float)
          value = std::bit_cast<std::uint32_t>(gpu_.deliver_sum(as_float(value), offset / size));
        std::memcpy(cell, &value, size);
      }
      offset += size;
      bytes_ += static_cast<double>(size);
    }
  }

  void add_atomically(const Instruction& each) {
    const auto size = static_cast<std::size_t>(each.bits / 8);
    const auto [region, offset] = locate(each, size);
    Value old = 0;
    std::memcpy(&old, region.bytes + offset, size);
    const Value sum = old + registers_[each.operands[1]];
    std::memcpy(region.bytes + offset, &sum, size);
    registers_[each.operands[0]] = old;
  }

  Gpu& gpu_;
  const Kernel& kernel_;
  std::vector<Value> registers_;
  std::vector<std::pair<Value, Region>> arrays_;
  double bytes_ = 0;
  double flop_ = 0;
};

}  // namespace

void launch(Stream& stream, const Kernel& kernel, std::uint64_t blocks, std::uint64_t threads,
            const std::vector<std::uint64_t>& arguments) {
  require(blocks > 0 && blocks < (1U << 31) && threads > 0 && threads <= 1024, kInvalidValue);
  require(arguments.size() == kernel.parameters, kInvalidValue);
  stream.compute([&] { return Runner(stream.gpu(), kernel, arguments).run(blocks, threads); });
}

void launch(Stream& stream, const Kernel& kernel, const std::array<unsigned, 7>& sizes,
            void** arguments) {
  require(sizes == std::array{sizes[0], 1U, 1U, sizes[3], 1U, 1U, 0U}, kInvalidValue);
  std::vector<std::uint64_t> values(kernel.parameters);
  for (std::size_t i = 0; i < values.size(); ++i)
    std::memcpy(&values[i], arguments[i], sizeof values[i]);
  launch(stream, kernel, sizes[0], sizes[3], values);
}

}  // namespace fake
