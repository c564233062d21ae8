#include <array>
#include <bit>

#include "emulator/engine/checks/undefined/memory.h"
#include "emulator/engine/memory/lane_transfer.h"
#include "emulator/engine/memory/request_parts.h"
#include "emulator/engine/memory/signals.h"
#include "emulator/engine/operations/operations.h"

namespace gpulab::engine {
namespace {

using isa::LaneOf;

// The values come first among a step's operands, then the address.
Request requestOf(const isa::Instruction& instruction, isa::Registers registers, LaneMask active) {
  Site& site = stepOf(instruction).as<Site>();
  return {frameOf(registers), site, instruction.allOperands[site.count], instruction.allOperands,
          active};
}

// Calls move(transfer, lanes of the register) for each element of the current part.
template <class Element, class Move>
void forEachElement(const Request& request, Move move) {
  for (unsigned element = 0; element < request.site.count; ++element) {
    move(LaneTransfer<Element>(*request.region, *request.shape,
                               request.origin + element * sizeof(Element)),
         request.frame.registers.lanes<LaneOf<Element>>(request.values[element]));
  }
}

template <class Element>
GPULAB_VECTORIZED void load(const isa::Instruction& instruction, isa::Registers registers,
                            LaneMask active) {
  Request request = requestOf(instruction, registers, active);
  while (nextPart<AccessKind::read>(request)) {
    forEachElement<Element>(request, [](auto transfer, auto* out) { transfer.load(out); });
    trackLoad(request);
    if (request.site.strength != Strength::weak) afterStrongLoad(request);
  }
  zeroRejectedLanes(request);
}

template <class Element>
GPULAB_VECTORIZED void store(const isa::Instruction& instruction, isa::Registers registers,
                             LaneMask active) {
  Request request = requestOf(instruction, registers, active);
  while (nextPart<AccessKind::write>(request)) {
    forEachElement<Element>(request, [](auto transfer, auto* in) { transfer.store(in); });
    trackStore(request);
    if (request.site.strength != Strength::weak) afterStrongStore(request);
  }
}

// The commonest step of all: a weak load of one element. Unless a check has something to see, it
// takes its site's route and makes no Request.
template <class Element>
GPULAB_VECTORIZED void loadOne(const isa::Instruction& instruction, isa::Registers registers,
                               LaneMask active) {
  const Site& site = stepOf(instruction).as<Site>();
  const Route& route = site.route;
  const Frame& frame = frameOf(registers);
  const Register addresses{registers, instruction.operands[1], site.addressWidth};
  const auto origin = route.isOpenTo(frame, active) && route.region->isReadUnchecked()
                          ? route.originOf<AccessKind::read>(addresses)
                          : std::nullopt;
  if (!origin) return load<Element>(instruction, registers, active);
  route.traffic.book();
  ++frame.warp().grid->activity;
  LaneTransfer<Element>(*route.region, *route.shape, *origin)
      .load(registers.lanes<LaneOf<Element>>(instruction.operands[0]));
}

template <class Element>
isa::Handler loaderFor(const Site& site) {
  return site.count == 1 && site.strength == Strength::weak ? loadOne<Element> : load<Element>;
}

isa::Handler handlerFor(const Site& site) {
  using namespace isa;
  const unsigned size = ptx::sizeOf(site.type);
  const unsigned bySize = std::countr_zero(size);
  if (site.kind == AccessKind::write)
    return std::array{store<u8>, store<u16>, store<u32>, store<u64>}[bySize];
  if (size < 4 && ptx::isSigned(site.type)) return size == 1 ? load<s8> : load<s16>;
  return std::array{loaderFor<u8>, loaderFor<u16>, loaderFor<u32>, loaderFor<u64>}[bySize](site);
}

void decodeTransfer(StatementDecoder& decoder, AccessKind kind) {
  const bool loads = kind == AccessKind::read;
  const ptx::Operand& data = decoder.operand(loads ? 0 : 1);
  AccessMode mode = acceptAccessMode(decoder, kind);
  // Libraries written before PTX had a memory model signal through accesses that bypass the L1.
  const bool bypassesCache =
      decoder.acceptOneOf({"cv", "wt"}) || (decoder.accept("cg") && decoder.place->inLibrary);
  if (bypassesCache && mode.strength == Strength::weak) mode.strength = Strength::volatileAccess;
  mode.observes = loads && mode.strength != Strength::weak && decoder.isRead(data);
  decoder.acceptOneOf({"v2", "v4", "v8"});
  acceptCacheHints(decoder);
  const ptx::Space space = decoder.space();
  const Type type = decoder.type();
  if (space == ptx::Space::param && decodeParameterAccess(decoder, kind, type)) return;

  const MemoryOperand at = decoder.memoryOperand(decoder.operand(loads ? 1 : 0), space);
  if (type == Type::b128) return emitTransfer(decoder, mode, at, Type::b64, decoder.halvesOf(data));
  std::vector<Value> values;
  for (const ptx::Operand& element : isa::elementsOf(data)) {
    values.push_back(loads ? decoder.output(element, type) : decoder.input(element, type));
  }
  emitTransfer(decoder, mode, at, type, values);
}

}  // namespace

AccessMode acceptAccessMode(StatementDecoder& decoder, AccessKind kind) {
  decoder.accept("weak");
  decoder.accept("mmio");
  const auto order = decoder.acceptOneOf({"release", "acq_rel", "acquire", "relaxed"});
  const auto scope = decoder.acceptOneOf({"cta", "gpu", "sys"});
  const bool blockScope = scope == 0U;
  AccessMode mode{.kind = kind, .releases = order && *order < 2};
  if (decoder.accept("volatile")) mode.strength = Strength::volatileAccess;
  if (order || kind == AccessKind::atomic)
    mode.strength = blockScope ? Strength::block : Strength::device;
  mode.systemScope = scope == 2U || mode.strength == Strength::volatileAccess;
  return mode;
}

void acceptCacheHints(StatementDecoder& decoder) {
  while (decoder.acceptOneOf(
      {"ca", "cg", "cs", "lu", "wb", "nc", "L1", "L2", "fractional", "range", "cvt"})) {
  }
  for (const std::string& modifier : decoder.statement.modifiers) {
    if (modifier.starts_with("L1::") || modifier.starts_with("L2::")) decoder.accept(modifier);
  }
}

Site siteFor(StatementDecoder& decoder, AccessMode mode, MemoryOperand at, Type type,
             unsigned count) {
  Site site;
  static_cast<AccessMode&>(site) = mode;
  site.space = at.space;
  site.type = type;
  site.count = count;
  site.size = count * ptx::sizeOf(type);
  site.addressWidth = decoder.lowering.draft[at.base].width;
  site.base = at.base;
  site.offset = at.offset;
  site.place = decoder.place;
  if (!std::has_single_bit(site.size) || site.size > kWidestAccess || type == Type::pred ||
      type == Type::b128) {
    throw isa::Unsupported("");
  }
  return site;
}

AccessKinds sharedAccessOf(AccessMode mode, MemoryOperand at) {
  return at.space == ptx::Space::shared || at.space == ptx::Space::generic ? only(mode.kind) : 0;
}

void emitTransfer(StatementDecoder& decoder, AccessMode mode, MemoryOperand at, Type type,
                  const std::vector<Value>& values) {
  const auto site = std::make_shared<Site>(siteFor(decoder, mode, at, type, values.size()));
  Operation operation{
      .handler = handlerFor(*site), .detail = site, .sharedAccesses = sharedAccessOf(mode, at)};
  (mode.kind == AccessKind::read ? operation.outputs : operation.inputs) = values;
  operation.inputs.push_back(at.base);
  decoder.append(std::move(operation));
}

void transfer(Frame& frame, Site& site, const Slot* operands, LaneMask lanes) {
  const Step step{{.operands = {operands[0], operands[1]}, .allOperands = operands}, &site};
  if (lanes != 0) handlerFor(site)(step, frame.registers, lanes);
}

bool decodeLoadOrStore(StatementDecoder& decoder) {
  const std::string_view opcode = decoder.opcode();
  if (opcode == "ld" || opcode == "ldu" || opcode == "st") {
    decodeTransfer(decoder, opcode == "st" ? AccessKind::write : AccessKind::read);
    return true;
  }
  if (opcode != "prefetch" && opcode != "prefetchu" && opcode != "applypriority" &&
      opcode != "discard")
    return false;
  decoder.space();
  acceptCacheHints(decoder);
  return true;
}

}  // namespace gpulab::engine
