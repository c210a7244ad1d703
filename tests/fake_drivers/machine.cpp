#include "tests/fake_drivers/machine.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <variant>

namespace fake {
namespace {

using Fields = std::map<std::string, std::variant<double*, std::string*>>;

std::string variable(const char* name) {
  const char* node = std::getenv("SLURMD_NODENAME");
  const char* value =
      node != nullptr ? std::getenv((name + std::string("_") + node).c_str()) : nullptr;
  if (value == nullptr) value = std::getenv(name);
  return value != nullptr ? value : "";
}

void assign(const std::string& words, const Fields& fields) {
  std::istringstream in(words);
  for (std::string word; in >> word;) {
    const std::size_t equals = word.find('=');
    const auto field = fields.find(word.substr(0, equals));
    if (field == fields.end()) {
      std::fprintf(stderr, "fake driver: no such setting: %s\n", word.c_str());
      std::abort();
    }
    const std::string value = word.substr(equals + 1);
    if (auto* const* number = std::get_if<double*>(&field->second)) {
      **number = std::stod(value);
    } else {
      *std::get<std::string*>(field->second) = value;
    }
  }
}

Machine read_machine() {
  Machine host;
  assign(variable("FAKE_HOST"), {{"init_status", &host.init_status},
                                 {"nvml_init_status", &host.nvml_init_status},
                                 {"nvml_fault", &host.nvml_fault},
                                 {"pin_limit", &host.pin_limit},
                                 {"pin_status", &host.pin_status},
                                 {"uplink_rate", &host.uplink_rate},
                                 {"peers", &host.peers},
                                 {"confidential", &host.confidential},
                                 {"fabric_rate", &host.fabric_rate}});
  std::istringstream gpus(variable("FAKE_GPUS"));
  for (std::string words; std::getline(gpus, words, ';');) {
    Gpu& gpu = host.gpus.emplace_back();
    gpu.index = static_cast<int>(host.gpus.size()) - 1;
    assign(words, {{"address", &gpu.address},
                   {"memory", &gpu.memory},
                   {"rate", &gpu.rate},
                   {"local_rate", &gpu.local_rate},
                   {"gen", &gpu.gen},
                   {"width", &gpu.width},
                   {"max_gen", &gpu.max_gen},
                   {"max_width", &gpu.max_width},
                   {"speed_file", &gpu.speed_file},
                   {"attachment", &gpu.attachment},
                   {"address_extension", &gpu.address_extension},
                   {"model", &gpu.model},
                   {"health", &gpu.health},
                   {"clock_events", &gpu.clock_events},
                   {"replays_per_copy", &gpu.replays_per_copy},
                   {"ecc_errors_per_copy", &gpu.ecc_errors_per_copy},
                   {"earlier_errors", &gpu.earlier_errors},
                   {"remap_pending", &gpu.remap_pending},
                   {"processes", &gpu.processes},
                   {"watts", &gpu.watts},
                   {"application_clock", &gpu.application_clock},
                   {"compute_mode", &gpu.compute_mode},
                   {"lost", &gpu.lost},
                   {"changing_clocks", &gpu.changing_clocks},
                   {"forbidden", &gpu.forbidden},
                   {"fault", &gpu.fault},
                   {"fault_size", &gpu.fault_size},
                   {"d2h_rate", &gpu.d2h_rate},
                   {"virtualisation", &gpu.virtualisation},
                   {"mig", &gpu.mig},
                   {"ecc_mode", &gpu.ecc_mode},
                   {"retired_pages", &gpu.retired_pages},
                   {"remap_failed", &gpu.remap_failed},
                   {"replay_rate", &gpu.replay_rate},
                   {"nvlinks", &gpu.nvlinks},
                   {"nvlinks_down", &gpu.nvlinks_down},
                   {"nvlink_error_rate", &gpu.nvlink_error_rate},
                   {"nvlink_crc_rate", &gpu.nvlink_crc_rate},
                   {"c2c_links", &gpu.c2c_links},
                   {"c2c_links_down", &gpu.c2c_links_down},
                   {"c2c_rate", &gpu.c2c_rate},
                   {"recovery_action", &gpu.recovery_action},
                   {"handle_status", &gpu.handle_status},
                   {"failing_status", &gpu.failing_status},
                   {"architecture", &gpu.architecture},
                   {"partitions", &gpu.partitions},
                   {"unlisted", &gpu.unlisted},
                   {"timer_scale", &gpu.timer_scale}});
    if (gpu.nvlinks < 0) gpu.nvlinks = host.peers == "fabric" ? 18 : 0;
  }
  return host;
}

}  // namespace

void require(bool condition, int code) {
  if (!condition) throw Refusal{code};
}

void give_text(const std::string& text, char* out, long room) {
  require(out != nullptr && room > 0, kInvalidValue);
  out[text.copy(out, static_cast<std::size_t>(room) - 1)] = '\0';
}

std::string Gpu::name() const {
  return "Fake GPU " + (model.empty() ? std::to_string(index) : model);
}

void Gpu::add_busy_streams(int change) {
  const bool busy = (busy_streams += change) > 0;
  if (speed_file.empty()) return;
  constexpr const char* kGigatransfers[] = {"2.5", "5.0", "8.0", "16.0", "32.0", "64.0"};
  const std::string draft = speed_file + ".draft";
  std::ofstream(draft) << kGigatransfers[busy ? static_cast<int>(gen) - 1 : 0] << " GT/s PCIe\n";
  if (std::rename(draft.c_str(), speed_file.c_str()) != 0) std::abort();
}

Machine& machine() {
  static Machine host = read_machine();
  return host;
}

}  // namespace fake
