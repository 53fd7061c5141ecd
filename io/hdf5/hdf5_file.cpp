#include "io/hdf5/hdf5_file.hpp"

#include <hdf5.h>
#include <hdf5_hl.h>

#include <limits>
#include <stdexcept>
#include <utility>

#include "base/signs_of_life.hpp"
#include "io/hdf5/hdf5_journal_driver.hpp"

namespace a2::io {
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
  // A failed system call comes with a paragraph about descriptors and buffers.
  constexpr std::string_view reason = "error message = '";
  if (const std::size_t at = cause.find(reason); at != std::string::npos) {
    cause = cause.substr(at + reason.size());
    cause = cause.substr(0, cause.find('\''));
  }
  throw std::runtime_error("HDF5 failed while " + action + ": " + cause);
}

hid_t open_file(const Path& path, Hdf5File::Mode mode, JournalledFile* through, const std::string& action) {
  H5dont_atexit();  // After a failed write, HDF5's exit handler crashes on the file that it could not close.
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), action);
  const Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS), action);
  check(H5Pset_file_locking(access.get(), false, true), action);
  if (through != nullptr) check(set_journal_driver(access.get(), *through), action);
  const unsigned rights = mode == Hdf5File::Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR;
  const hid_t file = mode == Hdf5File::Mode::create ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get())
                                                    : H5Fopen(path.c_str(), rights, access.get());
  check(file, action);  // Before another call clears HDF5's account of the failure.
  return file;
}

hid_t file_type(Precision precision) {
  if (precision == Precision::integer) return H5T_STD_I64LE;
  if (precision == Precision::small_integer) return H5T_STD_I32LE;
  return precision == Precision::single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
}

/// A space of this shape, with a box selected or else all of it.
class Space : public Hdf5Handle {
 public:
  Space(const Shape& shape, const Box& box, const std::string& action) : Hdf5Handle(create(shape), action) {
    std::vector<hsize_t> start(shape.size());
    std::vector<hsize_t> count(shape.size());
    for (int axis = 0; axis < box.axes(); ++axis) {
      start.at(axis) = box[axis].begin;
      count.at(axis) = box[axis].size();
    }
    check(H5Sselect_hyperslab(get(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr), action);
  }

  Space(const Shape& shape, const std::string& action) : Hdf5Handle(create(shape), action) {}

 private:
  static hid_t create(const Shape& shape) {
    const std::vector<hsize_t> sizes(shape.begin(), shape.end());
    return H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr);
  }
};

/// Reads or writes a box of an array, by `transfer`: H5Dread or H5Dwrite.
template <class Transfer, class T>
void transfer_box(const Transfer& transfer, hid_t file, const std::string& name, const Shape& shape, const Box& box,
                  std::span<T> values, const std::string& action) {
  if (box.axes() != std::ssize(shape) || std::ssize(values) != box.size()) {
    throw std::runtime_error(action + ": " + name + " has an unexpected shape");
  }
  Hdf5Handle array(H5Dopen2(file, name.c_str(), H5P_DEFAULT), action);
  const Space in_memory(box.shape(), action);
  const Space in_file(shape, box, action);
  check(transfer(array.get(), H5T_NATIVE_DOUBLE, in_memory.get(), in_file.get(), H5P_DEFAULT, values.data()), action);
  array.close(action);  // A series is written only now, from HDF5's cache.
  ++signs_of_life;
}

/// Creates and writes an attribute, which is a scalar if its shape is empty.
void write_attribute(hid_t file, const std::string& object, const std::string& name, hid_t type, const Shape& shape,
                     const void* value, const std::string& action) {
  const Space space(shape, action);
  const Hdf5Handle attribute(
      H5Acreate_by_name(file, object.c_str(), name.c_str(), type, space.get(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
      action);
  check(H5Awrite(attribute.get(), type, value), action);
}

/// The type of null-terminated ASCII, in so many bytes or `H5T_VARIABLE`.
struct TextType : Hdf5Handle {
  TextType(std::size_t bytes, const std::string& action) : Hdf5Handle(H5Tcopy(H5T_C_S1), action) {
    check(H5Tset_size(get(), bytes), action);
  }
};

/// The properties of a dataset that records no times, so that the same values make the same file.
struct UndatedLayout : Hdf5Handle {
  explicit UndatedLayout(const std::string& action) : Hdf5Handle(H5Pcreate(H5P_DATASET_CREATE), action) {
    check(H5Pset_obj_track_times(get(), false), action);
  }
};

/// Has an array stored in compressed chunks of up to 2^18 numbers. They are whole rows where those are small enough.
void compress(const Hdf5Handle& layout, const Shape& shape, int level, const std::string& action) {
  if (H5Zfilter_avail(H5Z_FILTER_DEFLATE) <= 0) throw std::runtime_error(action + ": this HDF5 was built without gzip");
  std::vector<hsize_t> chunk(shape.size());
  Index room = 1 << 18;
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    chunk[axis] = std::clamp<Index>(room, 1, shape[axis]);
    room /= shape[axis];
  }
  check(H5Pset_chunk(layout.get(), static_cast<int>(chunk.size()), chunk.data()), action);
  check(H5Pset_shuffle(layout.get()), action);
  check(H5Pset_deflate(layout.get(), level), action);
}

/// A series' chunk: an even share of a frame, or a few tiny frames. It is small, since HDF5 reads chunks whole.
std::vector<hsize_t> chunk_for(const Shape& frame, hsize_t frames) {
  constexpr Index most_rows = 8192;
  std::vector<hsize_t> chunk{frames};
  chunk.insert(chunk.end(), frame.begin(), frame.end());
  if (!frame.empty()) chunk[1] = ceil_div(frame[0], ceil_div(std::max(frame[0], Index{1}), most_rows));
  return chunk;
}

}  // namespace

Hdf5Handle::Hdf5Handle(Id id, const std::string& action) : id_(id) { check(id, action); }

Hdf5Handle::~Hdf5Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Hdf5Handle::close(const std::string& action) { check(H5Idec_ref(std::exchange(id_, -1)), action); }

Hdf5File::Hdf5File(const Path& path, Mode mode, JournalledFile* through)
    : writing_("writing " + path.string()),
      reading_("reading " + path.string()),
      file_(open_file(path, mode, through, mode == Mode::read ? reading_ : writing_), reading_) {}

void Hdf5File::create_array(const std::string& name, const Shape& shape, Precision precision, int compression) {
  const Space space(shape, writing_);
  const UndatedLayout layout(writing_);
  if (compression > 0) compress(layout, shape, compression, writing_);
  Hdf5Handle(
      H5Dcreate2(file_.get(), name.c_str(), file_type(precision), space.get(), H5P_DEFAULT, layout.get(), H5P_DEFAULT),
      writing_)
      .close(writing_);
}

bool Hdf5File::contains(const std::string& name) const {
  const htri_t exists = H5Lexists(file_.get(), name.c_str(), H5P_DEFAULT);
  check(exists, reading_);
  return exists > 0;
}

Shape Hdf5File::shape_of(const std::string& name) const {
  const Hdf5Handle array(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT), reading_);
  const Hdf5Handle space(H5Dget_space(array.get()), reading_);
  std::vector<hsize_t> sizes(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(space.get(), sizes.data(), nullptr);
  check(rank, reading_);
  return {sizes.begin(), sizes.begin() + std::max(rank, 1)};
}

std::optional<Precision> Hdf5File::precision_of(const std::string& name) const {
  const Hdf5Handle object(H5Oopen(file_.get(), name.c_str(), H5P_DEFAULT), reading_);
  if (H5Iget_type(object.get()) != H5I_DATASET) return std::nullopt;
  const Hdf5Handle type(H5Dget_type(object.get()), reading_);
  const bool is_wide = H5Tget_size(type.get()) > sizeof(float);
  const H5T_class_t kind = H5Tget_class(type.get());
  if (kind == H5T_FLOAT) return is_wide ? Precision::full : Precision::single;
  if (kind == H5T_INTEGER) return is_wide ? Precision::integer : Precision::small_integer;
  return std::nullopt;
}

void Hdf5File::write_rows(const std::string& name, Range rows, std::span<const double> values) {
  const Shape shape = shape_of(name);
  transfer_box(H5Dwrite, file_.get(), name, shape, Box::of_rows(shape, rows), values, writing_);
}

void Hdf5File::read_box(const std::string& name, const Box& box, std::span<double> values) const {
  transfer_box(H5Dread, file_.get(), name, shape_of(name), box, values, reading_);
}

void Hdf5File::write_array(const std::string& name, std::span<const double> values) {
  create_array(name, {std::ssize(values)});
  write_rows(name, {0, std::ssize(values)}, values);
}

std::vector<double> Hdf5File::read_array(const std::string& name) const {
  const Box whole = Box::whole(shape_of(name));
  std::vector<double> values(whole.size());
  read_box(name, whole, values);
  return values;
}

void Hdf5File::write_labels(const std::string& name, const std::vector<const char*>& labels) {
  const TextType text(H5T_VARIABLE, writing_);
  const Space space({std::ssize(labels)}, writing_);
  Hdf5Handle array(H5Dcreate2(file_.get(), name.c_str(), text.get(), space.get(), H5P_DEFAULT,
                              UndatedLayout(writing_).get(), H5P_DEFAULT),
                   writing_);
  check(H5Dwrite(array.get(), text.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT, labels.data()), writing_);
  array.close(writing_);
}

void Hdf5File::make_scale(const std::string& name) {
  Hdf5Handle scale(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT), writing_);
  check(H5DSset_scale(scale.get(), name.c_str()), writing_);
  scale.close(writing_);
}

void Hdf5File::write_scale(const std::string& name, std::span<const double> values) {
  write_array(name, values);
  make_scale(name);
}

void Hdf5File::attach_scales(const std::string& name, const std::vector<std::string>& scales) {
  Hdf5Handle array(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT), writing_);
  for (unsigned axis = 0; axis < scales.size(); ++axis) {
    Hdf5Handle scale(H5Dopen2(file_.get(), scales[axis].c_str(), H5P_DEFAULT), writing_);
    check(H5DSattach_scale(array.get(), scale.get(), axis), writing_);
    scale.close(writing_);
  }
  array.close(writing_);
}

void Hdf5File::create_series(const std::string& name, const Shape& frame, Precision precision, Index frames_per_chunk) {
  std::vector<hsize_t> sizes{0};
  sizes.insert(sizes.end(), frame.begin(), frame.end());
  std::vector<hsize_t> limits = sizes;
  limits.front() = H5S_UNLIMITED;
  const int rank = static_cast<int>(sizes.size());
  const Hdf5Handle space(H5Screate_simple(rank, sizes.data(), limits.data()), writing_);
  const Hdf5Handle layout(H5Pcreate(H5P_DATASET_CREATE), writing_);
  check(H5Pset_chunk(layout.get(), rank, chunk_for(frame, frames_per_chunk).data()), writing_);
  if (precision == Precision::single || precision == Precision::full) {
    const double missing = std::numeric_limits<double>::quiet_NaN();
    check(H5Pset_fill_value(layout.get(), H5T_NATIVE_DOUBLE, &missing), writing_);
  }
  Hdf5Handle(
      H5Dcreate2(file_.get(), name.c_str(), file_type(precision), space.get(), H5P_DEFAULT, layout.get(), H5P_DEFAULT),
      writing_)
      .close(writing_);
}

void Hdf5File::set_frames(const std::string& name, Index frames) {
  Shape shape = shape_of(name);
  shape.front() = frames;
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  Hdf5Handle array(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT), writing_);
  check(H5Dset_extent(array.get(), sizes.data()), writing_);
  array.close(writing_);
}

std::vector<Chunk> Hdf5File::reserve_frame(const std::string& name) {
  const Shape shape = shape_of(name);
  Hdf5Handle array(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT), writing_);
  const Hdf5Handle layout(H5Dget_create_plist(array.get()), writing_);
  const Hdf5Handle type(H5Dget_type(array.get()), writing_);
  std::vector<hsize_t> sizes(shape.size());
  check(H5Pget_chunk(layout.get(), static_cast<int>(sizes.size()), sizes.data()), writing_);
  const Shape chunk(sizes.begin(), sizes.end());
  if (chunk.front() != 1 || !std::equal(chunk.begin() + 2, chunk.end(), shape.begin() + 2) ||
      H5Pget_nfilters(layout.get()) != 0) {
    throw std::runtime_error(writing_ + ": " + name + " has been compressed or rechunked");
  }

  const std::vector<char> placeholder(row_size(chunk) * H5Tget_size(type.get()));
  std::vector<hsize_t> corner(shape.size());
  corner[0] = shape[0] - 1;
  std::vector<Chunk> chunks;
  for (Index first = 0; first < shape[1]; first += chunk[1]) {
    corner[1] = first;
    haddr_t address = 0;
    check(reserve_chunk(array.get(), corner.data(), placeholder, address), writing_);
    chunks.push_back({{first, first + chunk[1]}, static_cast<Index>(address)});
  }
  array.close(writing_);
  return chunks;
}

void Hdf5File::create_group(const std::string& name) {
  const Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE), writing_);
  check(H5Pset_create_intermediate_group(links.get(), 1), writing_);
  Hdf5Handle(H5Gcreate2(file_.get(), name.c_str(), links.get(), H5P_DEFAULT, H5P_DEFAULT), writing_).close(writing_);
}

void Hdf5File::link(const std::string& existing, const std::string& second_name) {
  check(H5Lcreate_hard(file_.get(), existing.c_str(), file_.get(), second_name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
        writing_);
}

void Hdf5File::unlink(const std::string& name) { check(H5Ldelete(file_.get(), name.c_str(), H5P_DEFAULT), writing_); }

void Hdf5File::create_virtual_array(const std::string& name, const Shape& shape, Precision precision,
                                    const std::vector<Source>& sources) {
  const Hdf5Handle layout(H5Pcreate(H5P_DATASET_CREATE), writing_);
  const double missing = std::numeric_limits<double>::quiet_NaN();
  check(H5Pset_fill_value(layout.get(), H5T_NATIVE_DOUBLE, &missing), writing_);
  for (const auto& [file, box] : sources) {
    const Space in_whole(shape, box, writing_);
    const Space in_source(box.shape(), writing_);
    check(H5Pset_virtual(layout.get(), in_whole.get(), file.c_str(), name.c_str(), in_source.get()), writing_);
  }
  const Space space(shape, writing_);
  Hdf5Handle(
      H5Dcreate2(file_.get(), name.c_str(), file_type(precision), space.get(), H5P_DEFAULT, layout.get(), H5P_DEFAULT),
      writing_)
      .close(writing_);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, double value) {
  write_attribute(file_.get(), object, name, H5T_NATIVE_DOUBLE, {}, &value, writing_);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, Index value) {
  write_attribute(file_.get(), object, name, H5T_NATIVE_INT64, {}, &value, writing_);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, const std::string& value) {
  write_attribute(file_.get(), object, name, TextType(value.size() + 1, writing_).get(), {}, value.c_str(), writing_);
}

void Hdf5File::set_variable_length_attribute(const std::string& object, const std::string& name,
                                             const std::string& value) {
  const char* text = value.c_str();
  write_attribute(file_.get(), object, name, TextType(H5T_VARIABLE, writing_).get(), {}, &text, writing_);
}

void Hdf5File::set_attribute_list(const std::string& object, const std::string& name,
                                  const std::vector<Index>& values) {
  write_attribute(file_.get(), object, name, H5T_NATIVE_INT64, {std::ssize(values)}, values.data(), writing_);
}

void Hdf5File::set_attribute_list(const std::string& object, const std::string& name,
                                  const std::vector<std::string>& values) {
  std::size_t width = 1;
  for (const std::string& value : values) width = std::max(width, value.size() + 1);
  std::string padded;
  for (const std::string& value : values) padded.append(value).append(width - value.size(), '\0');
  write_attribute(file_.get(), object, name, TextType(width, writing_).get(), {std::ssize(values)}, padded.data(),
                  writing_);
}

double Hdf5File::attribute(const std::string& object, const std::string& name) const {
  const Hdf5Handle attribute(H5Aopen_by_name(file_.get(), object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
                             reading_);
  double value = 0;
  check(H5Aread(attribute.get(), H5T_NATIVE_DOUBLE, &value), reading_);
  return value;
}

void Hdf5File::close() { file_.close(writing_); }

}  // namespace a2::io
