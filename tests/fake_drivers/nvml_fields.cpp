// The fake libnvidia-ml.so.1's numbered fields, and its NVLinks.

#include "tests/fake_drivers/nvml.h"

using namespace fake;
using namespace fake::nvml;

namespace {

struct Field {
  unsigned id;
  unsigned scope;
  long long times[2];
  int type;
  int status;
  Wide value;
};

constexpr int k32Bits = 1;
constexpr int k64Bits = 3;

/// All on the first link, and not from zero, so that a total cannot pass for an increase.
double nvlink_count(const Gpu& gpu, unsigned link, double rate) {
  require(link < gpu.nvlinks, gpu.nvlinks > 0 ? kInvalidArgument : kNotSupported);
  return link == 0 ? 5 + rate * gpu.now : 0;
}

double c2c_field(const Gpu& gpu, const Field& field) {
  require(gpu.attachment != "pcie", kNotSupported);
  if (field.id == 170) return gpu.c2c_links;
  require(field.scope < gpu.c2c_links, kInvalidArgument);
  const bool is_up = field.scope >= gpu.c2c_links_down;
  if (field.id == 171) return is_up ? 1 : 0;
  return is_up ? gpu.c2c_rate / 1e6 : 0;
}

double value_of(const Gpu& gpu, const Field& field) {
  const std::string& kind = gpu.architecture;
  const auto only_if = [](bool has_it) { require(has_it, kNotSupported); };
  const bool has_totals = kind == "pascal" || kind == "ampere";
  switch (field.id) {
    case 29: only_if(kind == "pascal"); return gpu.retired_pages;
    case 30: only_if(kind == "pascal"); return 0;
    case 31: only_if(kind == "pascal"); return gpu.remap_pending;
    case 38:
    case 59: only_if(has_totals); return nvlink_count(gpu, 0, 0);
    case 45: only_if(has_totals); return nvlink_count(gpu, 0, gpu.nvlink_crc_rate);
    case 52: only_if(has_totals); return nvlink_count(gpu, 0, gpu.nvlink_error_rate);
    case 91: only_if(gpu.nvlinks > 0); return gpu.nvlinks;
    case 161:
      only_if(kind == "hopper");
      return nvlink_count(gpu, field.scope, gpu.nvlink_error_rate);
    case 162: only_if(kind == "hopper"); return nvlink_count(gpu, field.scope, 0);
    case 163: only_if(kind == "hopper"); return nvlink_count(gpu, field.scope, gpu.nvlink_crc_rate);
    case 170:
    case 171:
    case 172: return c2c_field(gpu, field);
    case 214:
      only_if(kind == "blackwell" && field.scope < gpu.nvlinks);
      return field.scope == 0 ? gpu.nvlink_error_rate * gpu.now : 0;
    case 230: return gpu.recovery_action;
    default: throw Refusal{kNotSupported};
  }
}

}  // namespace

extern "C" {

/// The call succeeds even if no field does. A 32-bit value leaves the rest of its union as it was.
int nvmlDeviceGetFieldValues(void* device, int count, void* entries) {
  return status_of([&] {
    gpu_of(device);
    require(count > 0 && entries != nullptr, kInvalidArgument);
    for (int place = 0; place < count; ++place) {
      Field& field = static_cast<Field*>(entries)[place];
      const bool is_counter =
          (field.id >= 38 && field.id <= 59) || (field.id >= 161 && field.id <= 163);
      field.type = is_counter ? k64Bits : k32Bits;
      field.value = ~Wide{0};
      field.status = status_of([&] {
        const auto value = static_cast<Wide>(value_of(gpu_with_health(device), field));
        field.value = is_counter ? value : field.value << 32 | value;
      });
    }
  });
}

int nvmlDeviceGetNvLinkState(void* device, unsigned link, int* active) {
  return status_of([&] {
    const Gpu& gpu = gpu_of(device);
    require(link < gpu.nvlinks, gpu.nvlinks > 0 ? kInvalidArgument : kNotSupported);
    *active = gpu.mig == 0 && link >= gpu.nvlinks_down ? 1 : 0;
  });
}

}  // extern "C"
