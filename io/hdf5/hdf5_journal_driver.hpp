// An HDF5 virtual file driver that writes through a journal. HDF5 has no crash recovery of its own: a job that dies
// while a file's index is being updated can lose the whole file.
#pragma once

#include <hdf5.h>

#include "io/files/journalled_file.hpp"

namespace a2::io {

/// Makes HDF5 read and write through `file`, whatever name it is given. Returns HDF5's status.
herr_t set_journal_driver(hid_t access_properties, JournalledFile& file);

/// Adds a chunk to a dataset without writing its values, and sets `address` to where they belong. The file must use
/// this driver. The chunk is as large as `placeholder`, which is not read. Returns HDF5's status.
herr_t reserve_chunk(hid_t dataset, const hsize_t* corner, std::span<const char> placeholder, haddr_t& address);

}  // namespace a2::io
