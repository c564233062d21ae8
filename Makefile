# Entry points. Each part of the tree adds its own rules in a build.mk.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:
MAKEFLAGS += --no-builtin-rules

include mk/toolchain.mk
include mk/compile.mk
include emulator/build.mk
include $(filter-out emulator/% $(BUILD)/%,$(wildcard */build.mk))
include $(filter-out $(BUILD)/%,$(wildcard */*/build.mk))
include mk/check.mk
include mk/lint.mk
include mk/install.mk

.PHONY: all clean
all: $(PRODUCT)

clean:
	rm -rf $(BUILD)
