# The differential test: see docs/instructions.md.
DIFFERENTIAL := emulator/isa/differential
DIFFERENTIAL_OBJECTS := $(call objects,$(DIFFERENTIAL))
$(call objects,$(DIFFERENTIAL)/recorder): private OPTIMIZE := -O0

$(BUILD)/tests/record-isa: $(call objects,$(DIFFERENTIAL)/recorder) $(DIFFERENTIAL_OBJECTS) \
    $(ISA_OBJECTS) $(PTX_OBJECTS) $(SUPPORT_OBJECTS)
	$(link)
$(BUILD)/tests/record-isa: LDLIBS := $(ENGINE_LIBS)

$(BUILD)/tests/emulator-isa: $(DIFFERENTIAL_OBJECTS) $(ENGINE_OBJECTS)
$(BUILD)/tests/emulator-isa: LDLIBS := $(ENGINE_LIBS)

.PHONY: record-isa
record-isa: $(BUILD)/tests/record-isa
	$< $(DIFFERENTIAL)/forms.txt $(DIFFERENTIAL)/recording.txt $(BUILD)/tests/isa-results.bin
