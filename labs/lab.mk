# Every lab's Makefile: the root's targets, for the lab in this folder unless LAB names another.
FOLDER := $(lastword $(subst /, ,$(CURDIR)))
LAB = $(FOLDER)
TARGETS := $(sort test $(MAKECMDGOALS))
.DEFAULT_GOAL := test

.PHONY: $(TARGETS)
$(TARGETS):
	@$(MAKE) --no-print-directory -C ../.. -j$$(nproc) $@ LAB="$(LAB)" LAB_FOLDER=labs/$(FOLDER)
