#pragma once

// The bit operations that other families are built from.

#include "emulator/isa/form.h"

namespace gpulab::isa {

enum class Logic : u8 { conjunction, disjunction, exclusive };  // and, or, xor

Form logicForm(Logic logic, Type type);
Flow flowOf(Logic logic);
Form complementForm(Type type);
// prmt in its default mode: each of four nibbles picks a byte of the first two inputs.
Form permutationForm();

}  // namespace gpulab::isa
