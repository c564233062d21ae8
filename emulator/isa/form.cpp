#include "emulator/isa/form.h"

#include <string>

namespace gpulab::isa {

void rejectType(Type type) {
  throw Unsupported("no such form for type ." + std::string(ptx::nameOf(type)));
}

Type withoutBitType(Type type) {
  switch (type) {
    case Type::b16:
      return Type::u16;
    case Type::b32:
      return Type::u32;
    case Type::b64:
      return Type::u64;
    default:
      return type;
  }
}

Type withoutSign(Type type) {
  switch (type) {
    case Type::s8:
      return Type::u8;
    case Type::s16:
      return Type::u16;
    case Type::s32:
      return Type::u32;
    case Type::s64:
      return Type::u64;
    default:
      return withoutBitType(type);
  }
}

void expectOperands(const Decoder& decoder, std::size_t count) {
  if (decoder.operandCount() != count) throw Unsupported("wrong number of operands");
}

std::vector<Value> inputsFor(Decoder& decoder, const Form& form) {
  expectOperands(decoder, form.inputCount + 1);
  std::vector<Value> inputs(form.inputCount);
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = decoder.input(i + 1, form.inputs[i]);
  return inputs;
}

void emitResult(Decoder& decoder, const Form& form, const std::vector<Value>& inputs,
                Traits traits) {
  decoder.emit(form.handler, {decoder.output(0, form.result)}, inputs, traits);
}

void emit(Decoder& decoder, const Form& form, Traits traits) {
  emitResult(decoder, form, inputsFor(decoder, form), traits);
}

Value emitStep(Decoder& decoder, const Form& form, const std::vector<Value>& inputs,
               Traits traits) {
  const Value result = decoder.temporary(form.result);
  decoder.emit(form.handler, {result}, inputs, traits);
  return result;
}

}  // namespace gpulab::isa
