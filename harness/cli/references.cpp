#include "harness/cli/references.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/core/descriptor.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/envelope.h"
#include "harness/suite/parameter.h"

namespace ikbench::cli {
namespace {

namespace fs = std::filesystem;
using evidence::Archive;

constexpr std::size_t kShortestPrefix = 6;

/// Without those of `ikbench noise`, whose cases are its own.
std::vector<Value> runs_in(const Archive& archive) {
  std::vector<Value> manifests = archive.manifests();
  std::erase_if(manifests, [](const Value& each) {
    return each["data"]["options"]["command"] == Value("noise");
  });
  return manifests;
}

std::vector<RunReference> runs_for(const Archive& archive, Value record) {
  const Value role = record["data"]["role"];
  if (role == Value("run")) return {{archive, std::move(record)}};
  if (role != Value("baseline")) {
    throw Mistake(fmt::format("{} is a record, but not a run's", record["evidence_id"].text()),
                  "give the id on the Evidence line of the run's report");
  }
  std::vector<RunReference> runs;
  for (const std::string& id : record["data"]["runs"].texts())
    runs.push_back({archive, archive.read(id)});
  return runs;
}

std::vector<RunReference> runs_at(fs::path path) {
  if (fs::exists(path / evidence::kRecordFile)) path /= evidence::kRecordFile;
  if (!fs::is_directory(path)) return runs_for(Archive::around(path), evidence::read_record(path));
  std::vector<RunReference> runs = find_all(path);
  if (runs.empty()) {
    throw Mistake(fmt::format("the folder {} holds no run", path.string()),
                  "give one that `ikbench run --export` wrote");
  }
  return runs;
}

/// The start of an id, if the text has that form.
std::optional<std::string> prefix_in(const std::string& text) {
  const std::string digits = to_lower(text.starts_with("ev_") ? text.substr(3) : text);
  if (digits.size() < kShortestPrefix ||
      digits.find_first_not_of("0123456789abcdef") != digits.npos)
    return std::nullopt;
  return "ev_" + digits;
}

}  // namespace

std::optional<std::size_t> count_in_last(const std::string& reference) {
  if (!reference.starts_with("last:")) return std::nullopt;
  std::size_t count = 0;
  const char* end = reference.data() + reference.size();
  const auto [stop, error] = std::from_chars(reference.data() + 5, end, count);
  if (error != std::errc() || stop != end || count == 0)
    throw Mistake(fmt::format("'{}' does not give a number of runs", reference), "write last:10");
  return count;
}

std::optional<fs::path> file_for_name(const std::string& name, const fs::path& store) {
  const auto allowed = [](char c) { return is_word_char(c) || c == '-' || c == '.'; };
  if (name.empty() || name.size() > 100 || !is_word_char(name.front()) || name == "latest" ||
      name.starts_with("ev_") || !std::ranges::all_of(name, allowed))
    return std::nullopt;
  return store / kNamesFolder / name;
}

std::vector<RunReference> find_named(const fs::path& file, const fs::path& store) {
  const Archive archive(store);
  return runs_for(archive, archive.read(std::string(trim(read_file(file, 100)))));
}

std::vector<RunReference> find_all(const fs::path& folder) {
  const Archive archive(folder);
  std::vector<RunReference> runs;
  for (Value& manifest : runs_in(archive)) runs.push_back({archive, std::move(manifest)});
  return runs;
}

std::vector<RunReference> find_runs(const std::string& reference, const fs::path& store) {
  const Archive archive(store);
  if (count_in_last(reference))
    throw Mistake(fmt::format("{} can only be a baseline", reference), "give `latest` or an id");
  if (reference == "latest") {
    std::vector<Value> manifests = runs_in(archive);
    if (manifests.empty()) return {};
    return {{archive, std::move(manifests.front())}};
  }
  std::error_code absent;
  if (const auto file = file_for_name(reference, store); file && fs::exists(*file, absent)) {
    if (fs::is_directory(fs::path(reference) / "evidence", absent)) {
      throw Mistake(fmt::format("'{}' is both a baseline's name and an exported folder", reference),
                    fmt::format("write ./{} for the folder, or rename it", reference));
    }
    return find_named(*file, store);
  }
  if (fs::exists(reference, absent)) return runs_at(reference);
  std::vector<std::string> ids;
  if (const auto prefix = prefix_in(reference)) {
    ids = archive.ids();
    std::erase_if(ids, [&](const std::string& id) { return !id.starts_with(*prefix); });
  }
  if (ids.size() == 1) return runs_for(archive, archive.read(ids.front()));
  if (ids.size() > 1) {
    throw Mistake(fmt::format("{} start with {}", count_of(ids.size(), "id"), reference),
                  "give more of the id");
  }
  throw Mistake(
      fmt::format("'{}' is no path, and no run or baseline in {}", reference, store.string()),
      "give an id or its first 6 digits, `latest`, a baseline's name or an exported folder");
}

RunReference find_run(const std::string& reference, const fs::path& store) {
  std::vector<RunReference> runs = find_runs(reference, store);
  if (runs.empty())
    throw Mistake(fmt::format("{} holds no run", store.string()), "name another with --runs-dir");
  return std::move(runs.front());
}

analysis::Baseline load_baseline(const std::vector<std::string>& references, const fs::path& store,
                                 const analysis::StoredRun& own,
                                 const analysis::KnownParameters& known) {
  analysis::Baseline baseline;
  std::vector<std::string> names;
  for (const std::string& reference : references) {
    names.push_back(evidence::is_id(reference) ? reference.substr(0, 15) : reference);
    if (const auto most = count_in_last(reference)) {
      if (references.size() > 1)
        throw Mistake(reference + " cannot join other baselines", "give it alone");
      const Archive archive(store);
      std::vector<Value> manifests = runs_in(archive);
      std::erase_if(manifests, [&](const Value& each) {
        return own.run.id && analysis::time_in(each["provenance"]["ended"]) >= own.run.ended;
      });
      return {reference, analysis::recent_runs(archive, manifests, own, *most, known), most};
    }
    for (const auto& [archive, manifest] : find_runs(reference, store)) {
      const auto is_it = [id = manifest["evidence_id"].text()](const analysis::StoredRun& each) {
        return each.run.id == id;
      };
      // A run that counted twice would look like two that agree.
      if (std::ranges::none_of(baseline.runs, is_it))
        baseline.runs.push_back(analysis::read_run(archive, manifest));
    }
  }
  baseline.name = join(names, ", ");
  std::ranges::stable_sort(baseline.runs, std::greater(),
                           [](const analysis::StoredRun& each) { return each.run.ended; });
  return baseline;
}

analysis::KnownParameters known_parameters(const Registry& registry) {
  const suite::Location nowhere{std::make_shared<const suite::Source>("", "/", "")};
  analysis::KnownParameters known;
  for (const auto& workload : registry.all()) {
    for (const ParameterSpec& spec : workload->declaration().parameters) {
      known[workload->declaration().name][spec.name] = {
          spec.type, spec.role,
          spec.default_value ? suite::default_of(spec, nowhere).shown : Value()};
    }
  }
  return known;
}

}  // namespace ikbench::cli
