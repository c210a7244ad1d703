#pragma once

// TCP ports of the loopback address.

namespace ikbench::services {

/// One that nothing uses now. Throws std::system_error.
int find_free_port();

/// Whether something listens there.
bool accepts_connections(int port);

}  // namespace ikbench::services
