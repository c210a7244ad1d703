#pragma once

#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {

/// Narrows what a card's own link supports, if this is a type of cloud machine that is known to
/// give its GPUs fewer lanes than they have. Nothing else tells that from lost lanes.
void apply_known_wiring(Hop& own);

}  // namespace ikbench::platform
