#pragma once

#include <string>
#include <string_view>

namespace ikbench::quality {

/// Takes TeX's dressing, typographic signs and currencies off an answer, so that
/// "\$70,\!000 \text{ net}" becomes "70,000 net" and "\frac{1}{2}" becomes "1/2".
std::string plain_notation(std::string_view text);

}  // namespace ikbench::quality
