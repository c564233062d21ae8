# The emulator's libraries, lowest first. Each layer knows only those above it in this list.
RESULTS_OBJECTS := $(call objects,emulator/results)
PTX_OBJECTS := $(call objects,emulator/ptx)
ISA_OBJECTS := $(call objects,emulator/isa emulator/tensor)
CORE_OBJECTS := $(call objects,emulator/engine \
  $(addprefix emulator/engine/,program memory execute operations checks))

ENGINE_OBJECTS := $(RESULTS_OBJECTS) $(PTX_OBJECTS) $(ISA_OBJECTS) $(CORE_OBJECTS)
ENGINE_LIBS := -lzstd -llz4

# Decoding and the wording of findings run once; the rest runs for every instruction.
COLD_OBJECTS := $(call objects,emulator/engine/program) $(addprefix $(BUILD)/obj/emulator/engine/, \
  machine.o checks/bounds.o checks/naming.o checks/race_log.o checks/undefined_origins.o \
  operations/builtins.o operations/control.o operations/device_printf.o operations/parameters.o \
  operations/synchronization.o operations/unsupported.o)
$(PTX_OBJECTS) $(ISA_OBJECTS) $(filter-out $(COLD_OBJECTS),$(CORE_OBJECTS)): private OPTIMIZE := -O2
# GCC would take a loop behind a dozen tests for a cold one, and not vectorise it.
$(filter-out $(COLD_OBJECTS),$(CORE_OBJECTS)): private CXXFLAGS += --param=hot-bb-frequency-fraction=100000000

# The corpus of programs with known answers goes through `gpulab run`.
$(BUILD)/tests/emulator: $$(PROCESS_OBJECTS)
check-emulator: all
