#include <algorithm>
#include <cstdio>
#include <fstream>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "tests/fake_drivers/ptx.h"

namespace fake {
namespace {

using Op = Instruction::Op;
using Words = std::vector<std::string>;

[[noreturn]] void refuse(const std::string& what) {
  std::fprintf(stderr, "fake driver: the PTX has %s\n", what.c_str());
  throw Refusal{kInvalidPtx};
}

Words words_in(std::string text, std::string_view separators) {
  std::ranges::replace_if(text, [&](char c) { return separators.find(c) != separators.npos; }, ' ');
  std::istringstream in(text);
  Words words;
  for (std::string word; in >> word;) words.push_back(word);
  return words;
}

const std::map<std::string, Op> kOps{
    {"mov", Op::Mov},  {"cvt", Op::Cvt},        {"add", Op::Add},    {"sub", Op::Sub},
    {"mul", Op::Mul},  {"mad", Op::Mad},        {"div", Op::Div},    {"rem", Op::Rem},
    {"neg", Op::Neg},  {"not", Op::Not},        {"and", Op::And},    {"or", Op::Or},
    {"xor", Op::Xor},  {"shl", Op::Shl},        {"shr", Op::Shr},    {"selp", Op::Selp},
    {"fma", Op::Fma},  {"eq", Op::Eq},          {"ne", Op::Ne},      {"lt", Op::Lt},
    {"le", Op::Le},    {"gt", Op::Gt},          {"ge", Op::Ge},      {"ld", Op::Load},
    {"st", Op::Store}, {"atom", Op::AtomicAdd}, {"bra", Op::Branch}, {"ret", Op::Return}};
/// They change nothing here, or the operands show what they say.
const std::set<std::string> kHarmless{"global", "nc", "v2", "v4", "lo", "rn", "uni"};

class KernelParser {
 public:
  void add_parameter(const std::string& name) {
    places_[name] = Kernel::kFirstParameter + kernel_.parameters++;
    kernel_.registers.push_back(0);
  }

  void add_label(const std::string& name) { labels_[name] = kernel_.code.size(); }

  void add_instruction(Words words) {
    Instruction& instruction = kernel_.code.emplace_back();
    if (words.front().starts_with('@')) {
      instruction.expected = words.front()[1] != '!';
      instruction.guard = place_of(words.front().substr(instruction.expected ? 1 : 2));
      words.erase(words.begin());
    }
    read_opcode(words.front(), instruction);
    for (const std::string& word : std::span(words).subspan(1)) {
      if (instruction.op == Op::Branch) {
        branches_[kernel_.code.size() - 1] = word;
      } else if (!word.starts_with('[')) {
        instruction.operands.push_back(place_of(word));
      } else if (const Words parts = words_in(word, "[]+"); instruction.op == Op::Mov) {
        instruction.operands.push_back(places_.at(parts.front()));
      } else {
        instruction.base = place_of(parts.front());
        instruction.offset = parts.size() > 1 ? std::stoll(parts[1]) : 0;
      }
    }
  }

  Kernel finish() {
    for (const auto& [place, label] : branches_) kernel_.code[place].target = labels_.at(label);
    return std::move(kernel_);
  }

 private:
  static void read_opcode(const std::string& opcode, Instruction& instruction) {
    Words parts = words_in(opcode, ".");
    if (opcode.starts_with("setp.")) parts.erase(parts.begin());
    if (opcode.starts_with("atom.global.add.")) parts = {"atom", parts.back()};
    if (opcode.starts_with("ld.param.")) parts = {"mov", parts.back()};
    if (!kOps.contains(parts.front())) refuse("the instruction " + opcode);
    instruction.op = kOps.at(parts.front());
    std::vector<int> sizes;
    bool is_wide = false;
    for (const std::string& part : std::span(parts).subspan(1)) {
      if (part == "wide") {
        is_wide = true;
      } else if (part == "pred" || part.ends_with("32") || part.ends_with("64")) {
        sizes.push_back(part == "pred" ? 1 : std::stoi(part.substr(1)));
        instruction.is_signed = part[0] == 's';
        instruction.is_float |= part[0] == 'f';
      } else if (!kHarmless.contains(part)) {
        refuse("the instruction " + opcode);
      }
    }
    const std::set<Op> for_floats{Op::Mov, Op::Load, Op::Store, Op::Fma};
    if (instruction.is_float && !for_floats.contains(instruction.op))
      refuse("the instruction " + opcode);
    if (sizes.empty()) return;
    instruction.bits = sizes.back();
    instruction.result_bits = sizes.front() * (is_wide ? 2 : 1);
  }

  std::size_t place_of(const std::string& word) {
    const auto [found, is_new] = places_.try_emplace(word, kernel_.registers.size());
    if (!is_new) return found->second;
    if (word.find('.') != word.npos) refuse("the special register " + word);
    // A register that is read before it is written should not pass for zero.
    kernel_.registers.push_back(word.starts_with('%')    ? 0xdeadbeefdeadbeef
                                : word.starts_with("0f") ? std::stoull(word.substr(2), nullptr, 16)
                                                         : std::stoull(word));
    return found->second;
  }

  Kernel kernel_{.registers = std::vector<std::uint64_t>(Kernel::kFirstParameter)};
  std::map<std::string, std::size_t> places_{{"%tid.x", Kernel::kThread},
                                             {"%ntid.x", Kernel::kThreads},
                                             {"%ctaid.x", Kernel::kBlock},
                                             {"%nctaid.x", Kernel::kBlocks}};
  std::map<std::string, std::size_t> labels_;
  std::map<std::size_t, std::string> branches_;
};

}  // namespace

Module parse_ptx(const std::string& text) {
  Module module;
  std::string name;
  KernelParser parser;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const Words words = words_in(line.substr(0, line.find("//")), ",;(){}");
    if (line == "}") module[name] = std::exchange(parser, {}).finish();
    if (words.empty()) continue;
    if (words.size() > 1 && (words[0] == ".entry" || words[1] == ".entry")) {
      name = words.back();
    } else if (words[0] == ".param" && words[1] == ".u64") {
      parser.add_parameter(words.back());
    } else if (words[0].ends_with(':')) {
      parser.add_label(words[0].substr(0, words[0].size() - 1));
    } else if (!words[0].starts_with('.')) {
      parser.add_instruction(words);
    } else if (!std::set<std::string>{".version", ".target", ".address_size", ".reg", ".pragma"}
                    .contains(words[0])) {
      refuse("the line " + line);
    }
  }
  if (module.empty()) refuse("no kernel");
  return module;
}

const Module& shipped_module() {
  static const Module module = [] {
    std::ostringstream text;
    text << std::ifstream(SHIPPED_PTX).rdbuf();
    return parse_ptx(text.str());
  }();
  return module;
}

const Kernel& kernel_in(const Module& module, const std::string& name) {
  require(module.contains(name), kNoSuchKernel);
  return module.at(name);
}

}  // namespace fake
