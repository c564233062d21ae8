#include "autograder/report/style.h"

#include <unistd.h>

#include <cstdlib>

#include "support/format.h"

namespace gpulab {

std::string Style::paint(std::string_view code, std::string_view text) const {
  return color ? formatted("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

Style styleFor(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool refused = refusal != nullptr && *refusal != '\0';
  const bool dumb = terminal == nullptr || std::string_view(terminal) == "dumb";
  return {isatty(fileno(stream)) != 0 && !refused && !dumb};
}

}  // namespace gpulab
