#include "tests/fake_drivers/machine.h"

#include <algorithm>
#include <chrono>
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

double real_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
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
                                 {"jit_status", &host.jit_status},
                                 {"blas_status", &host.blas_status},
                                 {"blas_lacks", &host.blas_lacks},
                                 {"log_file", &host.log_file},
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
                   {"memory_in_use", &gpu.memory_in_use},
                   {"cache", &gpu.cache},
                   {"memory_rate", &gpu.memory_rate},
                   {"kernel_flops", &gpu.kernel_flops},
                   {"blas_flops", &gpu.blas_flops},
                   {"stuck_word", &gpu.stuck_word},
                   {"aliased_word", &gpu.aliased_word},
                   {"wrong_sum_every", &gpu.wrong_sum_every},
                   {"wrong_entry", &gpu.wrong_entry},
                   {"sum_error", &gpu.sum_error},
                   {"fault_after", &gpu.fault_after},
                   {"kernel_fault", &gpu.kernel_fault},
                   {"sag", &gpu.sag},
                   {"xid", &gpu.xid},
                   {"log_line", &gpu.log_line},
                   {"vanishes", &gpu.vanishes},
                   {"sends_events", &gpu.sends_events},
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

bool Gpu::is_faulty_by_now() const {
  return first_work > 0 && real_seconds() - first_work >= fault_after;
}

void Gpu::note_work() {
  if (first_work == 0) first_work = real_seconds();
  if (!is_faulty_by_now()) return;
  if (!has_announced.exchange(true) && !machine().log_file.empty()) {
    std::string line = log_line;
    std::ranges::replace(line, '_', ' ');
    if (xid > 0) {
      line = "NVRM: Xid (PCI:" + address.substr(0, 10) +
             "): " + std::to_string(static_cast<int>(xid)) + ", pid=1, name=ikbench";
    }
    if (!line.empty())
      std::ofstream(machine().log_file, std::ios::app) << "3,7,1000,-;" << line << '\n';
  }
  require(vanishes == 0, kLaunchFailed);
}

float Gpu::deliver_sum(float sum, std::uint64_t entry) {
  const bool is_due =
      wrong_sum_every > 0 && ++sums % static_cast<std::uint64_t>(wrong_sum_every) == 0;
  return is_due || static_cast<double>(entry) == wrong_entry ? sum + static_cast<float>(sum_error)
                                                             : sum;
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
