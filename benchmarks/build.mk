.PHONY: bench-emulator
bench-emulator: all $$(OPENCL_READY)
	@CXX=$(CXX) bash benchmarks/emulator/run.sh $(BUILD)/bin/gpulab $(OPENCL)

.PHONY: bench-verdict
bench-verdict: all
	@bash benchmarks/verdict.sh $(GPULAB) $(TOOLCHAIN) $(LAB)
