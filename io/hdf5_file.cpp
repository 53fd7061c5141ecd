#include "io/hdf5_file.hpp"

#include <hdf5.h>

#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace a2 {
namespace {

static_assert(std::is_same_v<hid_t, Hdf5Handle::Id>);

void check(hid_t status, const std::string& action) {
  if (status >= 0) return;
  std::string cause = "unknown cause";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  throw std::runtime_error("HDF5 failed while " + action + ": " + cause);
}

hid_t open_file(const Path& path, Hdf5File::Mode mode, const std::string& action) {
  H5dont_atexit();  // After a failed write, HDF5's exit handler crashes on the file that it could not close.
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), action);
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS), action);
  check(H5Pset_file_locking(access.get(), false, true), action);
  const hid_t file = mode == Hdf5File::Mode::read ? H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get())
                                                  : H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get());
  check(file, action);  // Before another call clears HDF5's account of the failure.
  return file;
}

hid_t file_type(Precision precision) { return precision == Precision::single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE; }

/// A space of this shape, with these rows selected.
class Space : public Hdf5Handle {
 public:
  Space(const Shape& shape, Range rows, const std::string& action) : Hdf5Handle(create(shape), action) {
    std::vector<hsize_t> start(shape.size(), 0);
    std::vector<hsize_t> count(shape.begin(), shape.end());
    start.front() = rows.begin;
    count.front() = rows.size();
    check(H5Sselect_hyperslab(get(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr), action);
  }

  Space(const Shape& shape, const std::string& action) : Hdf5Handle(create(shape), action) {}

 private:
  static hid_t create(const Shape& shape) {
    const std::vector<hsize_t> sizes(shape.begin(), shape.end());
    return H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr);
  }
};

Shape with_rows(Shape shape, Index rows) {
  shape.front() = rows;
  return shape;
}

/// Calls H5Dread or H5Dwrite.
template <class Transfer, class T>
void transfer_rows(const Transfer& transfer, hid_t file, const std::string& name, const Shape& shape, Range rows,
                   std::span<T> values, const std::string& action) {
  if (std::ssize(values) != rows.size() * row_size(shape)) {
    throw std::runtime_error(action + ": " + name + " has an unexpected shape");
  }
  const Hdf5Handle array(H5Dopen2(file, name.c_str(), H5P_DEFAULT), action);
  const Space in_memory(with_rows(shape, rows.size()), action);
  const Space in_file(shape, rows, action);
  check(transfer(array.get(), H5T_NATIVE_DOUBLE, in_memory.get(), in_file.get(), H5P_DEFAULT, values.data()), action);
}

void write_attribute(hid_t file, const std::string& object, const std::string& name, hid_t type, const void* value,
                     const std::string& action) {
  const Hdf5Handle scalar(H5Screate(H5S_SCALAR), action);
  const Hdf5Handle attribute(
      H5Acreate_by_name(file, object.c_str(), name.c_str(), type, scalar.get(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
      action);
  check(H5Awrite(attribute.get(), type, value), action);
}

}  // namespace

Index row_size(const Shape& shape) { return std::reduce(shape.begin() + 1, shape.end(), Index{1}, std::multiplies()); }

Hdf5Handle::Hdf5Handle(Id id, const std::string& action) : id_(id) { check(id, action); }

Hdf5Handle::~Hdf5Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Hdf5Handle::close(const std::string& action) { check(H5Idec_ref(std::exchange(id_, -1)), action); }

Hdf5File::Hdf5File(const Path& path, Mode mode)
    : writing_("writing " + path.string()),
      reading_("reading " + path.string()),
      file_(open_file(path, mode, mode == Mode::read ? reading_ : writing_), reading_) {}

void Hdf5File::create_array(const std::string& name, const Shape& shape, Precision precision) {
  const Space space(shape, writing_);
  Hdf5Handle(
      H5Dcreate2(file_.get(), name.c_str(), file_type(precision), space.get(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
      writing_)
      .close(writing_);
}

Shape Hdf5File::shape_of(const std::string& name) const {
  const Hdf5Handle array(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT), reading_);
  const Hdf5Handle space(H5Dget_space(array.get()), reading_);
  std::vector<hsize_t> sizes(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(space.get(), sizes.data(), nullptr);
  check(rank, reading_);
  return {sizes.begin(), sizes.begin() + std::max(rank, 1)};
}

void Hdf5File::write_rows(const std::string& name, Range rows, std::span<const double> values) {
  transfer_rows(H5Dwrite, file_.get(), name, shape_of(name), rows, values, writing_);
}

void Hdf5File::read_rows(const std::string& name, Range rows, std::span<double> values) const {
  transfer_rows(H5Dread, file_.get(), name, shape_of(name), rows, values, reading_);
}

void Hdf5File::write_array(const std::string& name, std::span<const double> values) {
  create_array(name, {std::ssize(values)});
  write_rows(name, {0, std::ssize(values)}, values);
}

std::vector<double> Hdf5File::read_array(const std::string& name) const {
  const Shape shape = shape_of(name);
  std::vector<double> values(shape.front() * row_size(shape));
  read_rows(name, {0, shape.front()}, values);
  return values;
}

void Hdf5File::create_view(const std::string& name, const Shape& shape, Precision precision,
                           const std::vector<Part>& parts) {
  const Hdf5Handle layout(H5Pcreate(H5P_DATASET_CREATE), writing_);
  const double missing = std::numeric_limits<double>::quiet_NaN();
  check(H5Pset_fill_value(layout.get(), H5T_NATIVE_DOUBLE, &missing), writing_);
  for (const auto& [file, rows] : parts) {
    const Space in_view(shape, rows, writing_);
    const Space in_part(with_rows(shape, rows.size()), writing_);
    check(H5Pset_virtual(layout.get(), in_view.get(), file.c_str(), name.c_str(), in_part.get()), writing_);
  }
  const Space space(shape, writing_);
  Hdf5Handle(
      H5Dcreate2(file_.get(), name.c_str(), file_type(precision), space.get(), H5P_DEFAULT, layout.get(), H5P_DEFAULT),
      writing_)
      .close(writing_);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, double value) {
  write_attribute(file_.get(), object, name, H5T_NATIVE_DOUBLE, &value, writing_);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, Index value) {
  write_attribute(file_.get(), object, name, H5T_NATIVE_INT64, &value, writing_);
}

double Hdf5File::attribute(const std::string& object, const std::string& name) const {
  const Hdf5Handle attribute(H5Aopen_by_name(file_.get(), object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
                             reading_);
  double value = 0;
  check(H5Aread(attribute.get(), H5T_NATIVE_DOUBLE, &value), reading_);
  return value;
}

void Hdf5File::close() { file_.close(writing_); }

}  // namespace a2
