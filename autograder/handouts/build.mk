AUTOGRADER_LIBS += -l:libcmark-gfm-extensions.a -l:libcmark-gfm.a

.PHONY: handouts
handouts: $(GPULAB)
	@rm -rf $(BUILD)/handouts
	@$(GPULAB) handouts $(BUILD)/handouts

$(BUILD)/tests/autograder-handouts: private LDLIBS = $(AUTOGRADER_LIBS)
$(BUILD)/tests/autograder-handouts: $$(AUTOGRADER_NEEDS)
