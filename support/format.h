#pragma once

#include <format>
#include <string>
#include <string_view>

namespace gpulab {

std::string formatArguments(std::string_view pattern, std::format_args arguments);

// std::format, with its machinery compiled once instead of in every file.
template <class... Args>
std::string formatted(std::format_string<const Args&...> pattern, const Args&... arguments) {
  return formatArguments(pattern.get(), std::make_format_args(arguments...));
}

}  // namespace gpulab
