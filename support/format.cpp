#include "support/format.h"

namespace gpulab {

std::string formatArguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace gpulab
