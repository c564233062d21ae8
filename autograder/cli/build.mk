# The students' targets. The shell reads their settings from the environment, whatever they hold.
LAB ?= $(lab)
CASE ?= $(case)
export LAB CASE DEVICE
LAB_ARGUMENT := $${LAB:+"$$LAB"}
TEST_ARGUMENTS := $(LAB_ARGUMENT) $${CASE:+--case "$$CASE"} $${DEVICE:+--device "$$DEVICE"} \
  $(if $(filter-out 0,$(ALL)),--all)
# In the folder where make was typed, since editors look for a message's file from there.
GPULAB_HERE = cd ./$(LAB_FOLDER) && "$(abspath $(GPULAB))"

.PHONY: test watch hint mytests standalone data doctor help
test: all
	@$(GPULAB_HERE) test $(TEST_ARGUMENTS)
watch: all
	@$(GPULAB_HERE) test --watch $(TEST_ARGUMENTS)
hint data: all
	@$(GPULAB_HERE) $@ $(LAB_ARGUMENT)
mytests standalone: all
	@$(GPULAB_HERE) $@ $(LAB_ARGUMENT) -- $(ARGS)
doctor: all
	@$(GPULAB) $@

# The table of commands in the students' guide.
help:
	@sed -n 's/\[\(.*\)\](.*)/\1/; s/^| `\(make [^`]*\)` | \(.*\) |$$/\1\n    \2/p' docs/students.md

.DEFAULT:
	$(error there is no target `$@`. `make help` lists them, and LAB=name picks a lab)

PRODUCT += labs/compile_commands.json
labs/compile_commands.json: $(wildcard labs/*/lab.toml) $(BUILD)/lib/toolchain-path | $(GPULAB)
	@GPULAB_COURSE=. $(GPULAB) editor
