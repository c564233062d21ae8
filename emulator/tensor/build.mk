$(BUILD)/tests/emulator-tensor: $(ENGINE_OBJECTS) $(BUILD)/obj/emulator/engine/tests/test_kernel.o
$(BUILD)/tests/emulator-tensor: private LDLIBS := $(ENGINE_LIBS)

$(BUILD)/tests/record-tensor: $(call objects,emulator/tensor/recorder) $(SUPPORT_OBJECTS) \
    $(addprefix $(BUILD)/obj/emulator/,tensor/tests/cases.o tensor/tests/operand_data.o \
    isa/differential/recorder/gpu.o ptx/type.o)
	$(link)

.PHONY: record-tensor
record-tensor: $(BUILD)/tests/record-tensor
	$< emulator/tensor/tests/h100.txt $(BUILD)/tests/tensor-results.bin
