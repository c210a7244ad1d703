#include "reporters/html/markup.h"

#include <fmt/format.h>

#include "reporters/layout.h"

namespace ikbench::reporters {

Html::Html(std::string_view text) : markup_(escape_markup(text)) {}

Html::Html(double number) : markup_(fmt::format("{:.1f}", number)) {}

Html Html::fill(Pattern pattern, std::initializer_list<Html> parts) {
  Html whole;
  std::string_view rest = pattern.markup();
  for (const Html& part : parts) {
    const std::size_t place = rest.find("{}");
    whole.markup_.append(rest.substr(0, place)).append(part.markup_);
    rest = rest.substr(place).substr(2);
  }
  whole.markup_ += rest;
  return whole;
}

}  // namespace ikbench::reporters
