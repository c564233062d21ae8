#include <algorithm>
#include <bit>
#include <cstring>

#include "emulator/engine/checks/undefined_memory.h"
#include "emulator/engine/memory/signals.h"
#include "emulator/engine/operations/operations.h"

namespace gpulab::engine {
namespace {

using isa::LaneOf;
using Form = Shape::Form;

// Registered host memory may have any alignment.
template <class Element>
struct [[gnu::packed, gnu::may_alias]] InMemory {
  Element value;
};

template <class Element>
InMemory<Element>* elementAt(std::byte* bytes) {
  return reinterpret_cast<InMemory<Element>*>(bytes);
}

// Where lane 0's element is, if all 32 may be moved as one vector, active or not. Else null.
template <class Element>
InMemory<Element>* vectorOf(const Request& request) {
  const Region& region = *request.region;
  const LaneMask lanes = request.shape->lanes;
  if (request.shape->form != Form::consecutive || request.site.count != 1 || region.laneStride != 0)
    return nullptr;
  const std::uint64_t start = request.origin - std::countr_zero(lanes) * sizeof(Element);
  // The host may be using the bytes between the lanes, in memory that is not the region's own.
  const bool fits =
      lanes == kAllLanes || (start < region.storage.size() &&
                             start + kWarpSize * sizeof(Element) <= region.storage.size());
  return fits ? elementAt<Element>(region.bytes + start) : nullptr;
}

template <class Element>
void loadElement(const Request& request, unsigned element) {
  using Lane = LaneOf<Element>;
  const Shape& shape = *request.shape;
  const LaneMask lanes = shape.lanes;
  const std::uint64_t laneStride = request.region->laneStride;
  std::byte* first = request.region->bytes + request.origin + element * sizeof(Element);
  Lane* out = request.frame.registers.lanes<Lane>(request.values[element]);
  const auto read = [first](std::int64_t offset) {
    return isa::toLane(elementAt<Element>(first + offset)->value);
  };
  const auto readHalves = [&]<unsigned kStep> {
    for (const unsigned half : {0U, kHalfWarp}) {
      const std::int64_t start = shape.offsets[half];
      const Lane head = read(start);
#pragma GCC ivdep
      for (unsigned lane = 0; lane < kHalfWarp; ++lane)
        out[half + lane] = kStep == 0 ? head : read(start + lane * sizeof(Element));
    }
  };

  if (const auto* vector = vectorOf<Element>(request)) {
    isa::blendLanes(out, lanes,
                    [vector](unsigned lane) { return isa::toLane(vector[lane].value); });
  } else if (laneStride == 0 && shape.form == Form::broadcast) {
    isa::blendLanes(out, lanes, [value = read(0)](unsigned) { return value; });
  } else if (laneStride != 0 || lanes != kAllLanes) {
    for (const unsigned lane : EachLane(lanes))
      out[lane] = read(shape.offsets[lane] + static_cast<std::int64_t>(lane * laneStride));
  } else if (shape.form == Form::broadcastHalves) {
    readHalves.template operator()<0>();
  } else if (shape.form == Form::consecutiveHalves && request.site.count == 1) {
    readHalves.template operator()<1>();
  } else {
    isa::blendLanes(out, kAllLanes, [&](unsigned lane) { return read(shape.offsets[lane]); });
  }
}

template <class Element>
void storeElement(const Request& request, unsigned element) {
  using Lane = LaneOf<Element>;
  const Shape& shape = *request.shape;
  const LaneMask lanes = shape.lanes;
  const auto* in = request.frame.registers.lanes<Lane>(request.values[element]);
  if (auto* vector = vectorOf<Element>(request)) {
    const auto storeAll = [&](auto valueOf) {
#pragma GCC ivdep
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        vector[lane].value = static_cast<Element>(valueOf(lane));
    };
    if (lanes == kAllLanes) return storeAll([&](unsigned lane) { return in[lane]; });
    return storeAll([&](unsigned lane) {
      const Lane chosen = Lane{0} - Lane{(isa::kLaneBit<Lane>[lane] & lanes) != 0};
      return (in[lane] & chosen) | (vector[lane].value & ~chosen);
    });
  }
  const std::uint64_t laneStride = request.region->laneStride;
  std::byte* first = request.region->bytes + request.origin + element * sizeof(Element);
  for (const unsigned lane : EachLane(lanes)) {
    elementAt<Element>(first + shape.offsets[lane] + lane * laneStride)->value =
        static_cast<Element>(in[lane]);
  }
}

template <class Element>
void serveLoad(Request& request) {
  while (request.next()) {
    for (unsigned element = 0; element < request.site.count; ++element)
      loadElement<Element>(request, element);
    trackLoad(request);
    if (request.site.strength != Strength::weak) afterStrongLoad(request);
  }
  // An invalid load gives a defined zero, so that one mistake gives one report.
  for (unsigned element = 0; request.rejected != 0 && element < request.site.count; ++element) {
    request.value(element).fill(request.rejected, 0);
    request.frame.undefined.define(request.values[element], request.rejected);
  }
}

template <class Element>
void serveStore(Request& request) {
  while (request.next()) {
    for (unsigned element = 0; element < request.site.count; ++element)
      storeElement<Element>(request, element);
    trackStore(request);
    if (request.site.strength != Strength::weak) afterStrongStore(request);
  }
}

// The values come first among the operands, then the address.
template <void (*kServe)(Request&)>
GPULAB_VECTORIZED void serveStep(const isa::Instruction& instruction, isa::Registers registers,
                                 LaneMask active) {
  Site& site = stepOf(instruction).as<Site>();
  Request request(frameOf(registers), site, instruction.allOperands[site.count],
                  instruction.allOperands, active);
  kServe(request);
}

isa::Handler handlerFor(AccessKind kind, Type type) {
  using namespace isa;
  const unsigned size = ptx::sizeOf(type);
  if (kind == AccessKind::write) {
    return std::array{serveStep<serveStore<u8>>, serveStep<serveStore<u16>>,
                      serveStep<serveStore<u32>>,
                      serveStep<serveStore<u64>>}[std::countr_zero(size)];
  }
  if (size < 4 && ptx::isSigned(type))
    return size == 1 ? serveStep<serveLoad<s8>> : serveStep<serveLoad<s16>>;
  return std::array{serveStep<serveLoad<u8>>, serveStep<serveLoad<u16>>, serveStep<serveLoad<u32>>,
                    serveStep<serveLoad<u64>>}[std::countr_zero(size)];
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
  constexpr unsigned kWidestAccess = 16;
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

void emitTransfer(StatementDecoder& decoder, AccessMode mode, MemoryOperand at, Type type,
                  const std::vector<Value>& values) {
  Operation operation{.detail =
                          std::make_shared<Site>(siteFor(decoder, mode, at, type, values.size()))};
  operation.handler = handlerFor(mode.kind, type);
  (mode.kind == AccessKind::read ? operation.outputs : operation.inputs) = values;
  operation.inputs.push_back(at.base);
  decoder.append(std::move(operation));
}

void transfer(Frame& frame, Site& site, const Slot* operands, LaneMask lanes) {
  const Step step{{.allOperands = operands}, &site};
  if (lanes != 0) handlerFor(site.kind, site.type)(step, frame.registers, lanes);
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
