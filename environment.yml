# The pinned toolchain. One nvcc means one PTX, and so one score on every machine.
channels:
  - conda-forge
dependencies:
  - cuda-version=13.0
  - cuda-nvcc=13.0.88
  - cuda-cccl=13.0.85
  - cuda-cudart-dev=13.0.96
  - cuda-driver-dev=13.0.96
  - cuda-nvrtc-dev=13.0.88
  - cuda-nvtx-dev=13.0.85
  - cuda-profiler-api=13.0.85
  - libcurand-dev=10.4.0.35
  - gxx=14.4.0
  - catch2=3.16.0
  - cli11=2.7.2
  - cmark-gfm=0.29.0.gfm.8
  - elfutils=0.194
  - inja=3.5.0
  - libarchive=3.8.9
  - libboost-headers=1.91.0
  - libseccomp=2.6.0
  - lz4-c=1.10.0
  - nlohmann_json=3.12.0
  - tomlplusplus=3.3.0
  - yaml=0.2.5
  - zstd=1.5.7
  - python=3.13
  - numpy=2.5.4
  - scipy=1.18.1
