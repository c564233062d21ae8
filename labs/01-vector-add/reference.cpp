namespace reference {

void vectorAdd(const float* a, const float* b, double* sum, int n) {
  for (int i = 0; i < n; ++i) sum[i] = double{a[i]} + b[i];
}

}  // namespace reference
