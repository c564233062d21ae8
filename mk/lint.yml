# Installed on the first `make lint` or `make format`.
channels:
  - conda-forge
dependencies:
  - biome=2.4.10
  - clang-22=22.1.0 # clang-tidy needs its built-in headers
  - clang-tools=22.1.0
  - mypy=2.3.0
  - ruff=0.16.9
  - shellcheck=0.11.0
