// An HDF5 file of arrays, attributes and dimension scales, with every call checked and every handle owned.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/files/journalled_file.hpp"
#include "io/hdf5/box.hpp"

namespace a2::io {

/// The type of the numbers in a file; in memory they are doubles. An `integer` has 64 bits and a small one 32.
enum class Precision : std::uint8_t { single, full, integer, small_integer };

/// Owns an HDF5 identifier of any kind.
class Hdf5Handle {
 public:
  using Id = std::int64_t;

  /// Takes the result of an HDF5 call. If that failed, throws an error that says it was during `action`.
  Hdf5Handle(Id id, const std::string& action);
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;
  ~Hdf5Handle();

  Id get() const { return id_; }
  void close(const std::string& action);

 private:
  Id id_;
};

/// Some rows of a frame, which a file stores without gaps from this byte on.
struct Chunk {
  Range rows;
  Index address;
};

class Hdf5File {
 public:
  enum class Mode : std::uint8_t { read, create, update };

  /// Opens a file without a lock, since some file systems have none. If `through` is given, it holds the bytes.
  Hdf5File(const Path& path, Mode mode, JournalledFile* through = nullptr);

  /// Creates an array. With a level of `compression` from 1 to 9, its chunks are shuffled and gzipped.
  void create_array(const std::string& name, const Shape& shape, Precision precision = Precision::full,
                    int compression = 0);
  bool contains(const std::string& name) const;
  void write_rows(const std::string& name, Range rows, std::span<const double> values);
  void read_box(const std::string& name, const Box& box, std::span<double> values) const;
  Shape shape_of(const std::string& name) const;

  /// The type of an array's numbers, or none if it is not an array of integers or real numbers.
  std::optional<Precision> precision_of(const std::string& name) const;

  void write_array(const std::string& name, std::span<const double> values);
  std::vector<double> read_array(const std::string& name) const;

  /// Writes a list of strings of variable length.
  void write_labels(const std::string& name, const std::vector<const char*>& labels);

  /// Makes a one-dimensional array a dimension scale, which gives an axis of other arrays its name and coordinates.
  void make_scale(const std::string& name);
  void write_scale(const std::string& name, std::span<const double> values);

  /// Attaches a dimension scale to each axis of an array, slowest first.
  void attach_scales(const std::string& name, const std::vector<std::string>& scales);

  /// Creates an extensible array whose rows are frames of this shape. It starts with none. A chunk holds so many tiny
  /// frames, or a share of one. Real numbers that are never written read as NaN.
  void create_series(const std::string& name, const Shape& frame, Precision precision, Index frames_per_chunk = 1);
  void set_frames(const std::string& name, Index frames);

  /// Allocates the chunks of a series' newest frame in a journalled file, and leaves their values for others to write.
  /// Returns where each lies. A chunk holds whole rows of the frame's own slowest axis, and the last may overhang.
  std::vector<Chunk> reserve_frame(const std::string& name);

  /// Creates a group, and any that are missing above it.
  void create_group(const std::string& name);
  void link(const std::string& existing, const std::string& second_name);
  void unlink(const std::string& name);

  /// Where a box of a virtual dataset is stored.
  struct Source {
    std::string file;  ///< A path relative to this file.
    Box box;
  };

  /// Creates a virtual dataset over the arrays of the same name in other files. A missing source reads as NaN.
  void create_virtual_array(const std::string& name, const Shape& shape, Precision precision,
                            const std::vector<Source>& sources);

  // Attributes of `object`, which names an array, a group or "/". Text is ASCII, of fixed length unless stated.
  void set_attribute(const std::string& object, const std::string& name, double value);
  void set_attribute(const std::string& object, const std::string& name, Index value);
  void set_attribute(const std::string& object, const std::string& name, const std::string& value);
  void set_attribute_list(const std::string& object, const std::string& name, const std::vector<Index>& values);
  void set_attribute_list(const std::string& object, const std::string& name, const std::vector<std::string>& values);
  void set_variable_length_attribute(const std::string& object, const std::string& name, const std::string& value);
  double attribute(const std::string& object, const std::string& name) const;

  /// Closes the file. Call this after writing: unlike the destructor, it reports a failure.
  void close();

 private:
  std::string writing_;
  std::string reading_;
  Hdf5Handle file_;
};

}  // namespace a2::io
