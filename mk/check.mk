# The project's own tests and linters.

# The Catch2 files in PART/tests make one program, run by `make check-PART` (slashes as dashes).
# A part's build.mk gives that program its objects and LDLIBS, and may add other targets to CHECKS.
TEST_FOLDERS := $(sort $(dir $(wildcard support/tests/*.cpp $(foreach part,emulator autograder, \
  $(part)/tests/*.cpp $(part)/*/tests/*.cpp))))

define test_program
$(BUILD)/tests/$(1): $(call objects,$(2)tests) $(SUPPORT_OBJECTS)
	@mkdir -p $$(@D)
	@$(CXX) $(EXTRA_FLAGS) -o $$@ $$(filter %.o,$$^) $$(LDLIBS) -lCatch2Main -lCatch2
.PHONY: check-$(1)
check-$(1): $(BUILD)/tests/$(1)
	@echo "  test $(1)"
	@GPULAB_BUILD=$(BUILD) $$< $$(TESTS)
CHECKS += check-$(1)
endef
$(foreach folder,$(TEST_FOLDERS),$(eval \
  $(call test_program,$(subst /,-,$(folder:%/tests/=%)),$(folder:%tests/=%))))

# Tests are cold code, and Catch2's macros are slow to optimise.
$(call objects,$(TEST_FOLDERS:%/=%)): private OPTIMIZE := -O0

.PHONY: check lint lint-format lint-python format
check: $(CHECKS)

LINTERS := $(TOOLCHAIN)/lint
$(eval $(call environment,LINTERS,mk/lint.yml,$(LINTERS)))
$(LINTERS_READY): | $(TOOLCHAIN_READY)

# `make lint FILES="a.cpp b.py"` looks at those files alone.
FILES ?= $(shell git ls-files --cached --others --exclude-standard 2>/dev/null)
FORMATTED_FILES = $(wildcard $(filter %.cpp %.h %.cu %.cuh %.cl,$(FILES)))
PYTHON_FILES = $(wildcard $(filter %.py,$(FILES)))
TYPED_FILES = $(strip $(foreach file,$(PYTHON_FILES),$(if $(findstring /tests/,$(file)),,$(file))))
# A lab's own programs include a header that gpulab generates when it builds them.
TIDY_FILES := $(filter-out labs/%/main.cpp labs/%/tests.cpp,$(filter %.cpp,$(FILES)))
TIDY_TARGETS := $(addprefix tidy/,$(wildcard $(TIDY_FILES)))

lint: lint-format lint-python $(TIDY_TARGETS)

lint-format: $(LINTERS_READY)
	@$(if $(FORMATTED_FILES),$(LINTERS)/bin/clang-format --dry-run --Werror $(FORMATTED_FILES))

lint-python: $(LINTERS_READY)
	@$(if $(PYTHON_FILES),$(LINTERS)/bin/ruff check --quiet $(PYTHON_FILES))
	@$(if $(PYTHON_FILES),$(LINTERS)/bin/ruff format --quiet --diff $(PYTHON_FILES))
	@$(if $(TYPED_FILES),$(LINTERS)/bin/mypy --python-executable $(PYTHON) $(TYPED_FILES))

# A part adds include paths to TIDY_FLAGS, and what must exist first to TIDY_NEEDS.
.PHONY: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%: $(LINTERS_READY) $(TIDY_NEEDS)
	@$(LINTERS)/bin/clang-tidy --quiet $* -- -std=c++23 --no-default-config \
	  --target=$(MACHINE)-conda-linux-gnu --gcc-toolchain=$(TOOLCHAIN) \
	  --sysroot=$(TOOLCHAIN)/$(MACHINE)-conda-linux-gnu/sysroot $(CPPFLAGS) $(TIDY_FLAGS)

format: $(LINTERS_READY)
	@$(if $(FORMATTED_FILES),$(LINTERS)/bin/clang-format -i $(FORMATTED_FILES))
	@$(if $(PYTHON_FILES),$(LINTERS)/bin/ruff format --quiet $(PYTHON_FILES))

.PHONY: check-readme
check-readme: all
	@bash mk/check-readme.sh
