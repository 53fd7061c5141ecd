add_library(a2_io STATIC case_document.cpp case_file.cpp checkpoint.cpp expression.cpp files.cpp hdf5_file.cpp
                         settings.cpp shared_array.cpp snapshots.cpp spelling.cpp summary.cpp table.cpp)
target_link_libraries(a2_io PUBLIC a2_base PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json PkgConfig::muparser
                                                   PkgConfig::xxhash tomlplusplus::tomlplusplus)
