#pragma once

// The handlers of D = A × B + C. Their operands are the registers of D, A, B and C, in that order
// and without repeats, and then any sparsity metadata.

#include "emulator/tensor/fragment.h"

namespace gpulab::tensor {

// The mode of all but the f64 handler, whose mode is its Rounding.
struct Product {
  u32 shape : 6;
  Type a : 5;
  Type b : 5;
  bool halfC : 1;
  bool halfD : 1;
  bool saturates : 1;
  bool usesAnd : 1;       // .and.popc, not .xor.popc
  u32 selector : 2;       // which lanes hold the metadata
  bool columnMajorA : 1;  // the layouts matter to the f16 m8n8k4 alone
  bool rowMajorB : 1;
};

void multiplyFloats(const Instruction& instruction, Registers registers, LaneMask active);
void multiplyIntegers(const Instruction& instruction, Registers registers, LaneMask active);
void multiplyDoubles(const Instruction& instruction, Registers registers, LaneMask active);
// The f16 m8n8k4 is four separate products, each by eight lanes.
void multiplyInQuadPairs(const Instruction& instruction, Registers registers, LaneMask active);

}  // namespace gpulab::tensor
