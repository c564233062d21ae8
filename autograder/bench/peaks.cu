// The fastest that a GPU moves bytes and does arithmetic, timed as any lab is.
#include "course.h"

constexpr int kBlock = 256;
constexpr int kChains = 8;     // Independent of each other, so that none waits for a result.
constexpr int kUnrolled = 64;  // The loop's own instructions then hardly count.

// Each thread does `multiplyAdds` of them: a multiple of kChains * kUnrolled.
__global__ void multiplyAndAdd(const float* in, float* out, int multiplyAdds) {
  const unsigned i = blockIdx.x * kBlock + threadIdx.x;
  const float factor = in[i];
  float chains[kChains];
  for (int c = 0; c < kChains; ++c) chains[c] = factor + c;
  for (int done = 0; done < multiplyAdds; done += kChains * kUnrolled) {
#pragma unroll
    for (int step = 0; step < kUnrolled; ++step) {
      for (float& chain : chains) chain = fmaf(chain, factor, 0.5f);
    }
  }
  float sum = 0;
  for (const float chain : chains) sum += chain;
  out[i] = sum;
}

// With no arithmetic to do, it copies. `n` is a multiple of kBlock.
void peak(const float* in, float* out, int n, int multiplyAdds) {
  if (multiplyAdds == 0) {
    CUDA_CHECK(cudaMemcpyAsync(out, in, n * sizeof(float), cudaMemcpyDeviceToDevice));
  } else {
    multiplyAndAdd<<<n / kBlock, kBlock>>>(in, out, multiplyAdds);
  }
}
