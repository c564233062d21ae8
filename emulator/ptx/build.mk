# The tests read what the real compiler makes of one sample.
PTX_SAMPLE := $(BUILD)/tests/ptx-samples/sample
ptx_for = $(foreach version,$(1),-gencode arch=compute_$(version),code=compute_$(version))
PTX_SAMPLE_FLAGS.debug.ptx := -ptx -G $(call ptx_for,80)
PTX_SAMPLE_FLAGS.plain.fatbin := -fatbin --no-compress $(call ptx_for,80)
PTX_SAMPLE_FLAGS.lz4.fatbin := -fatbin --compress-mode=speed $(call ptx_for,80)
PTX_SAMPLE_FLAGS.zstd.fatbin := -fatbin --compress-mode=size $(call ptx_for,80)
PTX_SAMPLE_FLAGS.several.fatbin := -fatbin $(call ptx_for,75 80 90) -gencode arch=compute_80,code=sm_80
PTX_SAMPLE_FLAGS.newer.fatbin := -fatbin $(call ptx_for,90 86)
PTX_SAMPLE_FLAGS.machine-code.fatbin := -fatbin -gencode arch=compute_80,code=sm_80

$(PTX_SAMPLE).%: emulator/ptx/tests/data/sample.cu | $(TOOLCHAIN_READY)
	@mkdir -p $(@D)
	@$(TOOLCHAIN)/bin/nvcc -ccbin $(CXX) $(PTX_SAMPLE_FLAGS.$*) $< -o $@

$(BUILD)/tests/emulator-ptx: $(PTX_OBJECTS)
$(BUILD)/tests/emulator-ptx: private LDLIBS := $(ENGINE_LIBS)
check-emulator-ptx: $(patsubst PTX_SAMPLE_FLAGS.%,$(PTX_SAMPLE).%,$(filter PTX_SAMPLE_FLAGS.%,$(.VARIABLES)))
