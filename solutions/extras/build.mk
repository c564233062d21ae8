# docs/speed-of-light.md has its results.
.PHONY: bench-extras
bench-extras: $(TOOLCHAIN_READY)
	@nvidia-smi -L >/dev/null 2>&1 || { echo "error: this needs an NVIDIA GPU" >&2; exit 1; }
	@mkdir -p $(BUILD)
	@$(TOOLCHAIN)/bin/nvcc -ccbin $(CXX) -std=c++20 -O3 -arch=native -Ilabs/include \
	  solutions/extras/bench.cu -o $(BUILD)/bench-extras
	@$(BUILD)/bench-extras
