# The emulator's libraries, lowest first. Each layer knows only those above it in this list.
RESULTS_OBJECTS := $(call objects,emulator/results)
PTX_OBJECTS := $(call objects,emulator/ptx)
ISA_OBJECTS := $(call objects,emulator/isa emulator/tensor)
CORE_OBJECTS := $(call objects,emulator/engine \
  $(addprefix emulator/engine/,program memory execute operations checks))

ENGINE_OBJECTS := $(RESULTS_OBJECTS) $(PTX_OBJECTS) $(ISA_OBJECTS) $(CORE_OBJECTS)
ENGINE_LIBS := -lzstd -llz4

$(PTX_OBJECTS) $(ISA_OBJECTS) $(CORE_OBJECTS): private OPTIMIZE := -O2
