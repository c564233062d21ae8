#pragma once

// The instructions that move fragments.

#include "emulator/isa/decoder.h"

namespace gpulab::tensor {

void decodeFragmentLoad(isa::Decoder& decoder);   // wmma.load
void decodeFragmentStore(isa::Decoder& decoder);  // wmma.store
void decodeMatrixLoad(isa::Decoder& decoder);     // ldmatrix
void decodeMatrixMove(isa::Decoder& decoder);     // movmatrix

}  // namespace gpulab::tensor
