#!/bin/sh
# Usage: install-browser.sh PYTHON FOLDER
# Installs Debian's Chromium if there is none, and Playwright to drive it into FOLDER.
set -eu
if ! command -v chromium >/dev/null; then
  if [ "$(id -u)" = 0 ]; then as_root=; else as_root=sudo; fi
  $as_root apt-get update -qq
  $as_root apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
fi
[ -x "$2/bin/pip" ] || "$1" -m venv "$2"
"$2/bin/python" -m pip install --quiet --disable-pip-version-check playwright==1.66.1
