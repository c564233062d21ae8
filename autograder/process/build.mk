# Link $(PROCESS_OBJECTS) to start children. They need no library, and bring the warden with them.
PROCESS_OBJECTS := $(call objects,autograder/process)
WARDEN := $(BUILD)/libexec/gpulab-warden
PRODUCT += $(WARDEN)

$(BUILD)/obj/autograder/process/process.o: | $(WARDEN)
$(WARDEN): private LDLIBS := -lseccomp
$(WARDEN): $(call objects,autograder/process/warden) $(SUPPORT_OBJECTS) \
    $(addprefix $(BUILD)/obj/autograder/process/,system.o wire.o)
	$(link)

$(BUILD)/tests/autograder-process: $(PROCESS_OBJECTS) \
  $(BUILD)/obj/autograder/process/warden/acl.o | $(BUILD)/tests/misbehave
$(BUILD)/tests/misbehave: $(call objects,autograder/process/tests/misbehave)
	$(link)
$(BUILD)/tests/autograder-process: private LDLIBS := -lseccomp
