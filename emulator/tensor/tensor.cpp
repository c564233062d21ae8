#include "emulator/isa/decoder.h"

namespace gpulab::isa {

bool decodeTensor(Decoder& /*decoder*/) { return false; }

}  // namespace gpulab::isa
