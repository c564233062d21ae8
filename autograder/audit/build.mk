# The course is part of what `make check` tests. The students' tree has no solutions to audit.
.PHONY: audit check-labs
audit: all
	@$(GPULAB) audit $(LAB_ARGUMENT)
check-labs: all opencl
	@echo "  test labs"
	@$(GPULAB) audit --strict --skip-example-tests
CHECKS += $(if $(wildcard solutions),check-labs)
