// The tuned attention in both precisions, as a library for time_attention.py.
#include "../27-attention/tuned.cu"

extern "C" void attendFloats(const float* q, const float* k, const float* v, float* out, int heads,
                             int n) {
  attend(q, k, v, out, heads, n, n);
}

extern "C" void attendBfloat16(const __nv_bfloat16* q, const __nv_bfloat16* k,
                               const __nv_bfloat16* v, __nv_bfloat16* out, int heads, int n) {
  attend(q, k, v, out, heads, n, n);
}
