# Nothing reads the host's floating-point flags. Saying so lets selections between floats vectorise.
$(call objects,emulator/isa): private CXXFLAGS += -fno-trapping-math
