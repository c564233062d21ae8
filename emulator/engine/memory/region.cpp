#include "emulator/engine/memory/region.h"

#include "emulator/isa/instruction.h"

namespace gpulab::engine {

Region makeArray(const ArrayInfo& info, ptx::Space space, Address address, bool checked) {
  Region region{.address = address,
                .readable = info.size,
                .writable = info.size,
                .space = space,
                .accessed = kAllAccessKinds,
                .raceFree = kAllAccessKinds,
                .info = &info};
  std::uint64_t bytes = info.size;
  if (space == ptx::Space::local) {
    // Each copy is aligned for any access, without padding scalars that would stay undefined.
    const std::uint64_t alignment =
        std::min<std::uint64_t>(kWidestAccess, std::bit_ceil(info.size));
    region.laneStride = (info.size + alignment - 1) / alignment * alignment;
    bytes = region.laneStride * isa::kWarpSize;
  }
  region.storage = ZeroedBytes(bytes);
  region.bytes = region.storage.data();
  if (checked) region.definedness = Definedness(bytes);
  return region;
}

}  // namespace gpulab::engine
