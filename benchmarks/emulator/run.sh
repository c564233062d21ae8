#!/usr/bin/env bash
# Usage: run.sh GPULAB OPENCL_PREFIX
# Times the emulator, with every check and counter on. `make bench-emulator` runs this.
set -euo pipefail
gpulab=$1
opencl=$2
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

command -v oclgrind >/dev/null || { echo "This benchmark needs Oclgrind (Debian: oclgrind)." >&2; exit 2; }
"$CXX" -O2 -std=c++17 "$here/compared/opencl/host.cpp" -o "$scratch/host" \
  -I"$opencl/include" -L"$opencl/lib" -Wl,-rpath,"$opencl/lib" -lOpenCL

kernel_seconds() { awk '$1 == "kernel_seconds" { print $2 }'; }
best_of_three() { for _ in 1 2 3; do "$@" | kernel_seconds; done | sort -g | head -n 1; }
sum_of() { awk -v key="$1" '$1 ~ key { total += $2 } END { print total + 0 }' "$2"; }

echo "Kernel seconds beside Oclgrind with its checks on, and beside unchecked native code"
for source in "$here"/compared/*.cu; do
  name=$(basename "$source" .cu)
  twin=$here/compared/opencl/$name.cl
  echo "$name" \
    "$(best_of_three "$gpulab" run "$source")" \
    "$(oclgrind --data-races --uninitialized "$scratch/host" "$twin" | kernel_seconds)" \
    "$(OCL_ICD_VENDORS=$opencl/etc/OpenCL/vendors best_of_three "$scratch/host" --warm-up "$twin")"
done | awk '
  BEGIN { printf "%-12s %9s %9s %8s %9s %8s\n", "workload", "gpulab", "Oclgrind", "speed-up", "PoCL", "slowdown" }
  { printf "%-12s %9.4f %9.2f %7.0fx %9.4f %7.1fx\n", $1, $2, $3, $3 / $2, $4, $2 / $4; up += log($3 / $2); down += log($2 / $4) }
  END { printf "%-32s %7.0fx %17.1fx\n", "geometric mean", exp(up / NR), exp(down / NR) }'

# Prints seconds, warp instructions, the program's device bytes and the device process's peak bytes.
measure() {
  "$gpulab" run "$1" -DSCALE="$2" --json "$scratch/report.json" >"$scratch/output"
  sed -n '/"kernels"/,/"lines"/p' "$scratch/report.json" >"$scratch/kernels"
  echo "$(kernel_seconds <"$scratch/output") $(sum_of warp_instructions "$scratch/kernels")" \
    "$(sum_of device_bytes "$scratch/output") $(sum_of peak_memory_bytes "$scratch/report.json")"
}

echo
echo "Speed and memory at one size and at ten times that; the bound is 6 times the data plus 64 MB"
for source in $(grep -l SCALE "$here"/compared/*.cu "$here"/other/*.cu); do
  echo "$(basename "$source" .cu) $(measure "$source" 1) $(measure "$source" 10)"
done | awk '
  BEGIN { printf "%-12s %9s %12s %10s %12s %12s\n", "workload", "seconds", "ns a warp op", "time x10", "peak MB x10", "of the bound" }
  { printf "%-12s %9.4f %12.1f %9.1fx %12.0f %11.0f%%\n", $1, $2, 1e9 * $2 / $3, $6 / $2, $9 / 1e6, 100 * $9 / (6 * $8 + 64e6) }'
