# What cpack makes: a TGZ, or with -G DEB a Debian package. See docs/installing.md.
set(variant ${A2SOLVE_CPU})
if(A2SOLVE_WITH_CUDA)
  string(APPEND variant -cuda${CUDAToolkit_VERSION_MAJOR})
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME a2solve-${PROJECT_VERSION}-${variant})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Turbulence and molecular dynamics on GPUs and CPUs")
set(CPACK_PACKAGE_DESCRIPTION "This build needs a processor that supports -march=${A2SOLVE_CPU}.")
set(CPACK_PACKAGE_CONTACT "The a2solve developers")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libopenblas0-serial | libopenblas0, openmpi-bin, procps, python3 (>= 3.11), python3-h5py, python3-jinja2, \
python3-matplotlib, python3-numpy, python3-pil, python3-tomli-w")

if(A2SOLVE_CPU STREQUAL native)
  set(CPACK_INSTALL_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/RefuseNativePackage.cmake)
endif()

include(CPack)
