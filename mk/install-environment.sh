#!/bin/sh
# Usage: install-environment.sh FILE PREFIX
# Installs the conda-forge packages that FILE lists into PREFIX, without root.
set -eu
file=$1
prefix=$2

fetch_micromamba() {
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/gpulab
  if [ ! -x "$folder/micromamba" ]; then
    platform=linux-$(uname -m | sed s/x86_64/64/)
    mkdir -p "$folder"
    curl -fsSL -o "$folder/micromamba.part" \
      "https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-$platform"
    chmod +x "$folder/micromamba.part"
    mv "$folder/micromamba.part" "$folder/micromamba"
  fi
  echo "$folder/micromamba"
}

installer=$(command -v micromamba || command -v mamba || command -v conda || fetch_micromamba)
if [ -d "$prefix/conda-meta" ]; then action=install; else action=create; fi

echo "Installing the packages of $file into $prefix (first use only)" >&2
sed -n '/^dependencies:/,$ s/^ *- \([^ ]*\).*/\1/p' "$file" |
  xargs "$installer" "$action" --yes --quiet --prefix "$prefix" \
    --override-channels --channel conda-forge >&2
