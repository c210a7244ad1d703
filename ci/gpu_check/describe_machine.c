// Usage: describe-machine
//
// Prints what sysfs, NVML and CUDA say of this machine's NVIDIA GPUs, in the form of
// tests/machines. It reads each GPU's link while copies are in flight, and prints no serial number,
// UUID or host name.

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef unsigned long long Wide;

enum { ABSENT = -1, SIZE = 64 << 20, COPIES = 256 };

static void *cuda, *nvml;

static int absent(void) {
  return ABSENT;
}

// A function that the library lacks gives ABSENT.
static void* find(void* library, const char* name) {
  void* function = library != NULL ? dlsym(library, name) : NULL;
  return function != NULL ? function : (void*)absent;
}

#define CALL(library, name, parameters, ...) ((int(*) parameters)find(library, name))(__VA_ARGS__)

// As ikbench does, so that the fake drivers can be described too.
static const char* place_of(const char* path) {
  static char simulated[PATH_MAX];
  const char* root = getenv("IKBENCH_SYSROOT");
  snprintf(simulated, sizeof simulated, "%s%s", root != NULL ? root : "", path);
  return access(simulated, F_OK) == 0 ? simulated : path;
}

// Prints `key: "the file's first line"`, if there is such a file.
static void print_file(const char* indent, const char* key, const char* path) {
  char line[256] = "";
  FILE* file = fopen(path, "r");
  if (file == NULL) return;
  if (fgets(line, sizeof line, file) != NULL) {
    printf("%s%s: \"", indent, key);
    for (const char* c = line; *c != '\0' && *c != '\n'; ++c) {
      printf(*c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\x%02x" : "%c", (unsigned char)*c);
    }
    puts("\"");
  }
  fclose(file);
}

static void print_pci_path(const char* address) {
  static const char* const names[] = {"vendor",
                                      "device",
                                      "class",
                                      "max_link_speed",
                                      "max_link_width",
                                      "current_link_speed",
                                      "current_link_width",
                                      "numa_node",
                                      "removable"};
  char listed[128], folder[PATH_MAX], path[PATH_MAX + 32];
  snprintf(listed, sizeof listed, "/sys/bus/pci/devices/%s", address);
  if (realpath(place_of(listed), folder) == NULL) {
    puts("    pci: []");
    return;
  }
  puts("    pci:");
  for (const char* name = folder; name != NULL; name = strchr(name + 1, '/')) {
    unsigned part[4];
    int length = 0;
    if (sscanf(name, "/%x:%x:%x.%x%n", part, part + 1, part + 2, part + 3, &length) != 4) continue;
    printf("      - address: \"%.*s\"\n", length - 1, name + 1);
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
      snprintf(path, sizeof path, "%.*s/%s", (int)(name + length - folder), folder, names[i]);
      print_file("        ", names[i], path);
    }
  }
}

struct Answer {
  int status;
  Wide value;
};

// Each of these also prints the raw answer.
static struct Answer told(const char* name, int status, Wide value) {
  if (status == 0) {
    printf("      %s: %llu\n", name, value);
  } else {
    printf("      %s: {status: %d}\n", name, status);
  }
  return (struct Answer){status, status == 0 ? value : 0};
}

// For a function that gives one 32-bit number, or two.
static struct Answer ask(void* gpu, const char* name) {
  unsigned value = 0, second = 0;
  const int status = CALL(nvml, name, (void*, unsigned*, unsigned*), gpu, &value, &second);
  return told(name, status, value);
}

static struct Answer ask_field(void* gpu, unsigned id) {
  struct {
    unsigned id, scope;
    long long times[2];
    int type, status;
    Wide value;
  } field = {.id = id};
  char name[32];
  const int status = CALL(nvml, "nvmlDeviceGetFieldValues", (void*, int, void*), gpu, 1, &field);
  snprintf(name, sizeof name, "field %u", id);
  return told(name, status != 0 ? status : field.status,
              field.type == 1 ? (unsigned)field.value : field.value);
}

// Prints the raw answers, and then starts `driver` with the fake driver's settings that give them.
static void print_nvml(const char* address) {
  static const unsigned counters[] = {30, 31, 38, 45, 52, 59, 161, 162, 163, 171, 213, 214};
  void* gpu = NULL;
  char name[64];
  puts("    nvml:");
  const int status =
      CALL(nvml, "nvmlDeviceGetHandleByPciBusId_v2", (const char*, void**), address, &gpu);
  if (told("nvmlDeviceGetHandleByPciBusId_v2", status, 0).status != 0) {
    puts("    driver:");
    return;
  }
  const Wide gen = ask(gpu, "nvmlDeviceGetCurrPcieLinkGeneration").value;
  const Wide width = ask(gpu, "nvmlDeviceGetCurrPcieLinkWidth").value;
  const Wide max_gen = ask(gpu, "nvmlDeviceGetMaxPcieLinkGeneration").value;
  const Wide max_width = ask(gpu, "nvmlDeviceGetMaxPcieLinkWidth").value;
  const Wide virtualisation = ask(gpu, "nvmlDeviceGetVirtualizationMode").value;
  const Wide mig = ask(gpu, "nvmlDeviceGetMigMode").value;
  const struct Answer ecc = ask(gpu, "nvmlDeviceGetEccMode");
  ask(gpu, "nvmlDeviceGetGpuMaxPcieLinkGeneration");
  ask(gpu, "nvmlDeviceGetPcieReplayCounter");
  const Wide retired = ask_field(gpu, 29).value, nvlinks = ask_field(gpu, 91).value;
  const Wide c2c_links = ask_field(gpu, 170).value, c2c_megabytes = ask_field(gpu, 172).value;
  const Wide action = ask_field(gpu, 230).value;
  for (size_t i = 0; i < sizeof counters / sizeof *counters; ++i) ask_field(gpu, counters[i]);
  unsigned stated = 0, down = 0;
  for (unsigned link = 0; link < nvlinks && link < 64; ++link) {
    int active = 0;
    const int state =
        CALL(nvml, "nvmlDeviceGetNvLinkState", (void*, unsigned, int*), gpu, link, &active);
    snprintf(name, sizeof name, "nvmlDeviceGetNvLinkState %u", link);
    if (told(name, state, (Wide)active).status != 0) continue;
    ++stated;
    down += active == 0;
  }
  int major = 0, minor = 0;
  CALL(nvml, "nvmlDeviceGetCudaComputeCapability", (void*, int*, int*), gpu, &major, &minor);

  printf("    driver:\n      architecture: %s\n", major < 8    ? "pascal"
                                                  : major == 8 ? "ampere"
                                                  : major == 9 ? "hopper"
                                                               : "blackwell");
  printf("      gen: %llu\n      width: %llu\n", gen, width);
  printf("      max_gen: %llu\n      max_width: %llu\n", max_gen, max_width);
  printf("      virtualisation: %llu\n      mig: %llu\n", virtualisation, mig);
  printf("      ecc_mode: %d\n", ecc.status == 0 ? (int)ecc.value : -1);
  printf("      retired_pages: %llu\n      recovery_action: %llu\n", retired, action);
  printf("      nvlinks: %u\n      nvlinks_down: %u\n", stated, down);
  printf("      c2c_links: %llu\n      c2c_rate: %llue6\n", c2c_links, c2c_megabytes);
}

struct Copies {
  void *stream, *start, *stop, *host;
  Wide device;
};

static int prepare(int device, struct Copies* copies) {
  void* context = NULL;
  return CALL(cuda, "cuDevicePrimaryCtxRetain", (void**, int), &context, device) ||
         CALL(cuda, "cuCtxSetCurrent", (void*), context) ||
         CALL(cuda, "cuStreamCreate", (void**, unsigned), &copies->stream, 0) ||
         CALL(cuda, "cuEventCreate", (void**, unsigned), &copies->start, 0) ||
         CALL(cuda, "cuEventCreate", (void**, unsigned), &copies->stop, 0) ||
         CALL(cuda, "cuMemAlloc_v2", (Wide*, size_t), &copies->device, SIZE) ||
         CALL(cuda, "cuMemHostAlloc", (void**, size_t, unsigned), &copies->host, SIZE, 0);
}

static void start_copies(const struct Copies* copies, int to_host) {
  CALL(cuda, "cuEventRecord", (void*, void*), copies->start, copies->stream);
  for (int copy = 0; copy < COPIES; ++copy) {
    if (to_host) {
      CALL(cuda, "cuMemcpyDtoHAsync_v2", (void*, Wide, size_t, void*), copies->host, copies->device,
           SIZE, copies->stream);
    } else {
      CALL(cuda, "cuMemcpyHtoDAsync_v2", (Wide, void*, size_t, void*), copies->device, copies->host,
           SIZE, copies->stream);
    }
  }
  CALL(cuda, "cuEventRecord", (void*, void*), copies->stop, copies->stream);
}

static void print_rate(const char* key, const struct Copies* copies) {
  float milliseconds = 0;
  if (CALL(cuda, "cuEventSynchronize", (void*), copies->stop) == 0 &&
      CALL(cuda, "cuEventElapsedTime", (float*, void*, void*), &milliseconds, copies->start,
           copies->stop) == 0) {
    printf("      %s: %.2fe9\n", key, (double)SIZE * COPIES / milliseconds / 1e6);
  }
}

static int attribute_of(int device, int attribute) {
  int value = 0;
  CALL(cuda, "cuDeviceGetAttribute", (int*, int, int), &value, attribute, device);
  return value;
}

static void print_gpu(int device) {
  char address[32] = "", name[96] = "";
  size_t memory = 0;
  struct Copies copies = {0};
  CALL(cuda, "cuDeviceGetPCIBusId", (char*, int, int), address, sizeof address - 1, device);
  CALL(cuda, "cuDeviceGetName", (char*, int, int), name, sizeof name - 1, device);
  CALL(cuda, "cuDeviceTotalMem_v2", (size_t*, int), &memory, device);
  for (char* c = address; *c != '\0'; ++c) *c = (char)(*c >= 'A' && *c <= 'F' ? *c | 0x20 : *c);
  for (char* c = name; *c != '\0'; ++c) *c = (char)(strchr(" ;\"\\", *c) != NULL ? '-' : *c);

  const int can_copy = prepare(device, &copies) == 0;
  if (can_copy) {
    memset(copies.host, 0x5A, SIZE);
    start_copies(&copies, 0);
    usleep(50000);  // An idle link takes a moment to retrain.
  }
  puts("  -");
  print_pci_path(address);
  print_nvml(address);
  printf("      address: \"%s\"\n      model: \"%s\"\n      memory: %zu\n", address, name, memory);
  printf("      attachment: %s\n", attribute_of(device, 18)   ? "integrated"
                                   : attribute_of(device, 86) ? "coherent"
                                                              : "pcie");
  if (!can_copy) return;
  print_rate("rate", &copies);
  start_copies(&copies, 1);
  print_rate("d2h_rate", &copies);
}

int main(void) {
  static const char* const files[] = {"/sys/class/dmi/id/sys_vendor", "/proc/sys/kernel/osrelease",
                                      "/sys/class/dmi/id/product_name",
                                      "/sys/module/nvidia/version"};
  int count = 0, atomics = 0, access_to_peer = 0;
  unsigned confidential[5] = {0x01000014};
  cuda = dlopen("libcuda.so.1", RTLD_NOW);
  nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  const int cuda_status = CALL(cuda, "cuInit", (unsigned), 0);
  const int nvml_status = ((int (*)(void))find(nvml, "nvmlInit_v2"))();
  CALL(cuda, "cuDeviceGetCount", (int*), &count);
  CALL(cuda, "cuDeviceCanAccessPeer", (int*, int, int), &access_to_peer, 0, 1);
  CALL(cuda, "cuDeviceGetP2PAttribute", (int*, int, int, int), &atomics, 3, 0, 1);
  CALL(nvml, "nvmlSystemGetConfComputeSettings", (unsigned*), confidential);

  puts("about:\nsource: ci/gpu-check\nverdict:\nfiles:");
  for (size_t i = 0; i < sizeof files / sizeof *files; ++i)
    print_file("  ", files[i], place_of(files[i]));
  if (nvml == NULL) puts("libraries: [cuda]");
  printf("host: {init_status: %d, nvml_init_status: %d, peers: %s, confidential: %d}\n",
         cuda_status, nvml_status,
         atomics          ? "fabric"
         : access_to_peer ? "pcie"
                          : "none",
         confidential[2] == 1 || confidential[4] == 1);
  puts(count > 0 ? "gpus:" : "gpus: []");
  for (int device = 0; device < count; ++device) {
    print_gpu(device);
    fflush(stdout);
  }
  return 0;
}
