# Every lab's Makefile: the root's targets, for the lab in this folder.
FOLDER := $(lastword $(subst /, ,$(CURDIR)))
TARGETS := test bench hint handouts watch mytests submit report data standalone

.PHONY: $(TARGETS)
$(TARGETS):
	@$(MAKE) --no-print-directory -C ../.. -j$$(nproc) $@ LAB=$(FOLDER) LAB_FOLDER=labs/$(FOLDER)
