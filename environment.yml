# Everything that a2solve needs to build and run, for machines without root. See docs/installing.md.
name: a2solve
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The Slurm images for Google Cloud have driver 550, which serves CUDA 12.4, whose nvcc takes GCC up to 13.
  - cuda-version=12.4
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcufft-dev
  - libcusparse-dev
  - libnvjitlink-dev # Or CMake takes that of another CUDA on the machine.
  - nccl
  - gcc=12
  - gxx=12
  - sysroot_linux-64=2.28 # The glibc of Rocky Linux 8. A binary linked against a newer one would not start there.
  - cmake>=3.22
  - ninja
  - pkg-config

  - openmpi=4.1
  - hdf5=*=nompi*
  - cgal-cpp=5.6
  - cli11
  - fftw=*=nompi*
  - fmt
  - libhwy
  - muparser
  - nlohmann_json
  - openblas=*=pthreads*
  - tomlplusplus
  - xxhash
  - zlib
  - gmock
  - gtest

  - python>=3.11
  - h5py
  - jinja2
  - matplotlib-base
  - numpy
  - pillow
  - tomli-w
