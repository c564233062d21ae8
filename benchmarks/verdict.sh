#!/usr/bin/env bash
# Usage: verdict.sh GPULAB TOOLCHAIN [LAB...]
# For each CUDA lab's solution: the time from an edit to the verdict, over that of a bare `nvcc -c`.
# Each is the best of three, after one run that builds the reference and makes the datasets.
set -euo pipefail
gpulab=$1
toolchain=$2
shift 2
object=$(mktemp --suffix .o)
trap 'rm -f "$object"' EXIT

# Prints the least wall time and the least CPU time, in seconds.
best_of_three() {
  local TIMEFORMAT='%R %U %S'
  for _ in 1 2 3; do { time "$@" >/dev/null 2>&1; } 2>&1; done |
    awk 'NR == 1 || $1 < wall { wall = $1 } NR == 1 || $2 + $3 < cpu { cpu = $2 + $3 }
         END { print wall, cpu }'
}

printf '%-16s %8s %8s %11s %10s\n' lab 'nvcc s' 'test s' 'wall ratio' 'CPU ratio'
for lab in "${@:-*}"; do
  # shellcheck disable=SC2231 # a name may be a pattern
  for folder in solutions/[0-9][0-9]-$lab; do
    name=${folder#*-}
    [ -f "$folder/$name.cu" ] || continue
    test=("$gpulab" test "$name" --from solutions --device emulator)
    "${test[@]}" >/dev/null 2>&1
    bare=$(best_of_three "$toolchain/bin/nvcc" -ccbin "$toolchain/bin/g++" -Ilabs/include \
      -D{CUDA,CCCL,BOOST}_INCLUDE_PATH='""' -c "$folder/$name.cu" -o "$object")
    echo "$name $bare $(best_of_three "${test[@]}")" |
      awk '{ printf "%-16s %8.2f %8.2f %11.1f %10.1f\n", $1, $2, $4, $4 / $2, $5 / $3 }'
  done
done
"$gpulab" test --from solutions >/dev/null
best_of_three "$gpulab" test --from solutions |
  awk '{ printf "the table of all labs, unchanged: %.2f s\n", $1 }'
