add_folder_library(a2_io .)
# This layer reads whatever users give it, and no step waits for it, so every build checks its bounds.
target_compile_definitions(a2_io PRIVATE _GLIBCXX_ASSERTIONS)
target_link_libraries(a2_io PUBLIC a2_base PRIVATE hdf5::hdf5_hl HDF5::HDF5 nlohmann_json::nlohmann_json
                                                   PkgConfig::muparser PkgConfig::xxhash tomlplusplus::tomlplusplus
                                                   ZLIB::ZLIB)

# CGAL's exact predicates change the rounding mode.
target_include_directories(a2_io SYSTEM PRIVATE ${CGAL_INCLUDE_DIR} ${BOOST_INCLUDE_DIR})
set_source_files_properties(
  mesh/mesh_index.cpp mesh/stl_file.cpp
  PROPERTIES COMPILE_DEFINITIONS CGAL_DISABLE_GMP COMPILE_OPTIONS "-frounding-math;-ffp-contract=off;-O2"
             SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
