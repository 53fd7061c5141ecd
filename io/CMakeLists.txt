add_library(a2_io STATIC atom_styles.cpp case_document.cpp case_file.cpp checkpoint.cpp eam_file.cpp expression.cpp
                         files.cpp h5md.cpp hdf5_file.cpp hdf5_journal_driver.cpp journalled_file.cpp lammps_data.cpp
                         lammps_data_writer.cpp lammps_dump.cpp lammps_header.cpp lammps_sections.cpp lammps_styles.cpp
                         lammps_terms.cpp line_reader.cpp line_scanner.cpp run_record.cpp scribe.cpp setting_aside.cpp
                         settings.cpp shared_array.cpp snapshots.cpp spelling.cpp step_set.cpp summary.cpp table.cpp)
# This layer reads whatever users give it, and no step waits for it, so every build checks its bounds.
target_compile_definitions(a2_io PRIVATE _GLIBCXX_ASSERTIONS)
target_link_libraries(a2_io PUBLIC a2_base PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json PkgConfig::muparser
                                                   PkgConfig::xxhash tomlplusplus::tomlplusplus ZLIB::ZLIB)
