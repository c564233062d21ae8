#include <algorithm>
#include <array>

#include "emulator/engine/execute/grid.h"
#include "emulator/engine/operations/operations.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

struct UnsupportedStep : Detail {
  std::string what;
  std::string_view hint;
};

void stop(const isa::Instruction& instruction, isa::Registers registers, LaneMask /*active*/) {
  const Step& step = stepOf(instruction);
  const Frame& frame = frameOf(registers);
  const Grid& grid = *frame.warp().grid;
  const Place* place = frame.ownPlace(step.info->place);
  const auto& detail = step.as<UnsupportedStep>();
  grid.abort(Fault::unsupported,
             {.kind = Finding::Kind::unsupported,
              .message = formatted("the emulator does not support {}, used in `{}`", detail.what,
                                   grid.kernel.name),
              .detail = "The code may well be right: the emulator stops rather than guess.",
              .hint = std::string(detail.hint),
              .locations = {place->labelled("used here")}},
             place);
}

}  // namespace

void emitUnsupported(StatementDecoder& decoder, std::string_view reason) {
  constexpr std::array<std::string_view, 7> kTextureOpcodes{"tex",  "tld4",  "txq", "suld",
                                                            "sust", "sured", "suq"};
  std::string instruction(decoder.opcode());
  for (const std::string& modifier : decoder.statement.modifiers) instruction += "." + modifier;

  auto detail = std::make_shared<UnsupportedStep>();
  detail->what = reason.empty() ? formatted("the instruction `{}`", instruction)
                                : formatted("`{}` ({})", instruction, reason);
  detail->hint = "use features of compute capability 8.0 or below, or run on a GPU";
  if (std::ranges::contains(kTextureOpcodes, decoder.opcode())) {
    detail->what = formatted("textures and surfaces (`{}`)", instruction);
    detail->hint = "read through a `const T* __restrict__` pointer instead, or run on a GPU";
  } else if (decoder.opcode() == "call") {
    const bool launches = reason.contains("cudaCDP") || reason.contains("`cuda");
    detail->what = launches ? formatted("dynamic parallelism ({})", reason) : std::string(reason);
    detail->hint = launches ? "launch each kernel from the host, or run on a GPU"
                            : "pass the source file that defines it as well, or run on a GPU";
  }
  decoder.append({.handler = stop, .detail = std::move(detail)});
}

}  // namespace gpulab::engine
