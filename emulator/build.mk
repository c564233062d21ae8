# The emulator's libraries, lowest first. Each layer knows only those above it in this list.
RESULTS_OBJECTS := $(call objects,emulator/results)
PTX_OBJECTS := $(call objects,emulator/ptx)
ISA_OBJECTS := $(call objects,emulator/isa emulator/tensor)
CORE_OBJECTS := $(call objects,emulator/engine \
  $(addprefix emulator/engine/,program memory execute operations checks checks/races checks/undefined))

ENGINE_OBJECTS := $(RESULTS_OBJECTS) $(PTX_OBJECTS) $(ISA_OBJECTS) $(CORE_OBJECTS)
ENGINE_LIBS := -lzstd -llz4

# Decoding and the wording of findings run once; the rest runs for every instruction.
COLD_OBJECTS := $(call objects,emulator/engine/program) $(addprefix $(BUILD)/obj/emulator/engine/, \
  machine.o checks/bounds.o checks/naming.o checks/races/race_log.o checks/undefined/origins.o \
  operations/builtins.o operations/control.o operations/device_printf.o operations/parameters.o \
  operations/synchronization.o operations/unsupported.o)
$(PTX_OBJECTS) $(ISA_OBJECTS) $(filter-out $(COLD_OBJECTS),$(CORE_OBJECTS)): private OPTIMIZE := -O2
# GCC would take a loop behind a dozen tests for a cold one, and not vectorise it.
$(filter-out $(COLD_OBJECTS),$(CORE_OBJECTS)): private CXXFLAGS += --param=hot-bb-frequency-fraction=100000000

# The corpus of programs with known answers goes through `gpulab run`.
$(BUILD)/tests/emulator: $$(PROCESS_OBJECTS)
check-emulator: all

# The property tests under the sanitizers, for FUZZ_SECONDS on each kind of input.
FUZZ_SECONDS ?= 45
FUZZ_SEED ?= $(shell date +%s)
.PHONY: fuzz-ptx fuzz-engine
fuzz-ptx fuzz-engine: fuzz-%:
	GPULAB_FUZZ_SECONDS=$(FUZZ_SECONDS) GPULAB_FUZZ_SEED=$(FUZZ_SEED) \
	  GPULAB_FUZZ_INPUT=$(BUILD)/sanitized/last-input \
	  $(MAKE) check-emulator-$* BUILD=$(BUILD)/sanitized TESTS='[fuzz]' \
	  EXTRA_FLAGS='-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
