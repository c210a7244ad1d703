#pragma once

#include <exception>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/diagnostic.h"
#include "harness/base/mistake.h"
#include "harness/suite/yaml/node.h"
#include "harness/suite/yaml/source.h"

namespace ikbench::suite {

/// A mistake at a known place.
class SuiteMistake : public Mistake {
 public:
  SuiteMistake(Location location, const std::string& message, std::string fix);
  /// Points at `focus` if the node's source has that text, and otherwise at the whole node.
  SuiteMistake(const Node& node, const std::string& message, std::string fix,
               std::string_view focus = {});

  Diagnostic diagnostic() const;
  SourcePosition position() const { return location_.position(); }

 private:
  Location location_;
  Location used_at_;
};

/// One after which nothing more can be read.
class FinalMistake : public SuiteMistake {
 public:
  using SuiteMistake::SuiteMistake;
};

/// Ends the reading, when to go on would tell no more. Its reasons are among the diagnostics.
class EnoughMistakes : public std::exception {};

/// Gathers mistakes, so that all independent ones are reported at once, and each only once.
class Diagnostics {
 public:
  /// Throws EnoughMistakes when there are too many to show.
  void error(const SuiteMistake& mistake);
  void warn(const SuiteMistake& mistake);

  /// Runs `step`, and says whether it went without a mistake.
  template <typename Step>
  bool attempt(const Step& step) {
    const std::size_t before = errors_;
    try {
      step();
    } catch (const FinalMistake& mistake) {
      error(mistake);
      throw EnoughMistakes();
    } catch (const SuiteMistake& mistake) {
      error(mistake);
    }
    return errors_ == before;
  }

  bool any_errors() const { return errors_ > 0; }
  bool has_room_for_warnings() const;
  /// In the order of their files and lines.
  std::vector<Diagnostic> diagnostics() const;

 private:
  bool is_new(const SuiteMistake& mistake);

  std::vector<Diagnostic> diagnostics_;
  std::set<std::string> seen_;
  std::size_t errors_ = 0;
  bool overflowed_ = false;
};

}  // namespace ikbench::suite
