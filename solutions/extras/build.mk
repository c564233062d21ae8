# docs/speed-of-light.md has its results.
EXTRAS_NVCC = $(TOOLCHAIN)/bin/nvcc -ccbin $(CXX) -std=c++20 -O3 -arch=native -Ilabs/include

.PHONY: bench-extras
bench-extras: $(TOOLCHAIN_READY)
	@nvidia-smi -L >/dev/null 2>&1 || { echo "error: this needs an NVIDIA GPU" >&2; exit 1; }
	@mkdir -p $(BUILD)
	@$(EXTRAS_NVCC) solutions/extras/bench.cu -o $(BUILD)/bench-extras
	@$(BUILD)/bench-extras
	@$(EXTRAS_NVCC) -shared -Xcompiler -fPIC solutions/extras/attention.cu -o $(BUILD)/attention.so
	@python3 solutions/extras/time_attention.py $(BUILD)/attention.so
