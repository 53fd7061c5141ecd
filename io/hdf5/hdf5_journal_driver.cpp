#include "io/hdf5/hdf5_journal_driver.hpp"

#include <limits>
#include <utility>

namespace a2::io {
namespace {

struct DriverInfo {
  JournalledFile* file;
};

struct OpenFile : H5FD_t {
  JournalledFile* file = nullptr;
  haddr_t allocated = 0;
};

/// The chunk that `reserve_chunk` is passing through HDF5, which the driver knows by its buffer.
struct Reservation {
  const void* placeholder = nullptr;
  haddr_t address = HADDR_UNDEF;
};
thread_local Reservation reservation;

OpenFile& own(H5FD_t* open) { return *static_cast<OpenFile*>(open); }
const OpenFile& own(const H5FD_t* open) { return *static_cast<const OpenFile*>(open); }

/// Runs an action and returns an HDF5 status, since an exception must not pass through HDF5's frames.
template <class Action>
herr_t reporting(const Action& action) noexcept {
  try {
    action();
    return 0;
  } catch (const std::exception& error) {
    H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_VFL, H5E_SYSERRSTR, "%s", error.what());
    return -1;
  }
}

hid_t register_driver() {
  H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
  driver.version = H5FD_CLASS_VERSION;
  driver.value = 511;  // The last that HDF5 leaves for private use.
#endif
  driver.name = "a2solve_journal";
  driver.maxaddr = std::numeric_limits<std::int64_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.fapl_size = sizeof(DriverInfo);
  driver.open = [](const char* /*name*/, unsigned /*flags*/, hid_t access, haddr_t /*most*/) -> H5FD_t* {
    const auto* settings = static_cast<const DriverInfo*>(H5Pget_driver_info(access));
    return settings == nullptr ? nullptr : new (std::nothrow) OpenFile{{}, settings->file};
  };
  driver.close = [](H5FD_t* open) { return reporting([&] { delete &own(open); }); };
  driver.get_eof = [](const H5FD_t* open, H5FD_mem_t /*kind*/) -> haddr_t { return own(open).file->size(); };
  driver.get_eoa = [](const H5FD_t* open, H5FD_mem_t /*kind*/) { return own(open).allocated; };
  driver.set_eoa = [](H5FD_t* open, H5FD_mem_t /*kind*/, haddr_t end) {
    return reporting([&] { own(open).allocated = end; });
  };
  driver.truncate = [](H5FD_t* open, hid_t /*transfer*/, hbool_t /*closing*/) {
    return reporting([&] { own(open).file->resize(own(open).allocated); });
  };
  driver.read = [](H5FD_t* open, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t at, size_t size, void* bytes) {
    return reporting([&] { own(open).file->read(at, {static_cast<char*>(bytes), size}); });
  };
  driver.write = [](H5FD_t* open, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t at, size_t size, const void* bytes) {
    return reporting([&] {
      if (bytes != reservation.placeholder) return own(open).file->write(at, {static_cast<const char*>(bytes), size});
      own(open).file->reserve(at, size);
      reservation.address = at;
    });
  };
  return H5FDregister(&driver);
}

}  // namespace

herr_t set_journal_driver(hid_t access_properties, JournalledFile& file) {
  static const hid_t driver = register_driver();
  const DriverInfo settings{&file};
  return driver < 0 ? -1 : H5Pset_driver(access_properties, driver, &settings);
}

// H5Dget_chunk_info_by_coord would give the address too, but in HDF5 1.10 it walks every chunk of every frame.
herr_t reserve_chunk(hid_t dataset, const hsize_t* corner, std::span<const char> placeholder, haddr_t& address) {
  reservation = {.placeholder = placeholder.data()};
  const herr_t status = H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corner, placeholder.size(), placeholder.data());
  address = std::exchange(reservation, {}).address;
  return address == HADDR_UNDEF ? -1 : status;
}

}  // namespace a2::io
