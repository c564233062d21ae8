# Needs an NVIDIA GPU. docs/speed-of-light.md has its results.
.PHONY: bench-extras
bench-extras: $(TOOLCHAIN_READY)
	@mkdir -p $(BUILD)
	@$(TOOLCHAIN)/bin/nvcc -ccbin $(CXX) -std=c++20 -O3 -arch=native -Ilabs/include \
	  solutions/extras/bench.cu -o $(BUILD)/bench-extras
	@$(BUILD)/bench-extras
