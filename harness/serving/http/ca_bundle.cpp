#include "harness/serving/http/ca_bundle.h"

#include <cstdlib>

#include "harness/os/files.h"

namespace ikbench::serving {
namespace {

constexpr const char* kUsualBundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",                 // Debian
    "/etc/pki/tls/certs/ca-bundle.crt",                   // RHEL
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // RHEL, without that link to it
    "/etc/ssl/ca-bundle.pem",                             // SUSE
    "/etc/ssl/cert.pem",                                  // Alpine
};

}  // namespace

std::optional<std::string> find_ca_bundle() {
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const char* path = std::getenv(variable); path != nullptr && *path != '\0') return path;
  }
  for (const char* path : kUsualBundles) {
    if (is_file(path)) return path;
  }
  return std::nullopt;
}

}  // namespace ikbench::serving
