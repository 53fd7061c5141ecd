#include "io/state/export.hpp"

#include <regex>

#include "io/state/checkpoint_reader.hpp"
#include "io/state/dimension_scales.hpp"

namespace a2::io {
namespace {

constexpr const char* export_marker = "export_version";

/// The scales of a flow's array: a whole field such as "u", or its values on an open face, such as "x_high_u".
std::vector<std::string> scales_of_flow_array(const std::string& name) {
  std::smatch parts;
  std::regex_match(name, parts, std::regex("(?:([xyz]_(?:low|high))_)?(.*)"));
  const std::string face = parts[1];
  const std::string field = parts[2];

  std::vector<std::string> scales;
  if (face.starts_with('z')) {
    scales.push_back(face);  // A z face is stored as a field of one plane.
  } else {
    scales.emplace_back(field == "w" ? "z_w" : "z");
  }
  if (!face.starts_with('y')) scales.emplace_back(field == "v" ? "y_v" : "y");
  if (!face.starts_with('x')) scales.emplace_back(field == "u" ? "x_u" : "x");
  return scales;
}

/// Places a flow's arrays on the staggered grid, where each component of velocity lies on its cell's low face.
void add_flow_scales(Hdf5File& file, const Tables& coordinates, const std::vector<DistributedArray>& arrays) {
  const auto low_faces = [&](const char* name) {
    const std::span faces(coordinates.at(name));
    return faces.first(faces.size() - 1);
  };
  write_grid_scales(file, coordinates);
  file.write_scale("x_u", low_faces("x_faces"));
  file.write_scale("y_v", low_faces("y_faces"));
  file.write_scale("z_w", low_faces("z_faces"));
  file.write_scale("x_drift", coordinates.at("x_drift"));

  const std::span z_faces(coordinates.at("z_faces"));
  for (const auto& [face, height] : {std::pair{"z_low", z_faces.first(1)}, {"z_high", z_faces.last(1)}}) {
    const std::string prefix = std::string(face) + '_';
    if (std::ranges::any_of(arrays, [&](const DistributedArray& array) { return array.name.starts_with(prefix); }))
      file.write_scale(face, height);
  }
  for (const DistributedArray& array : arrays) file.attach_scales(array.name, scales_of_flow_array(array.name));
}

/// Labels the rows of the per-atom arrays by the atoms' ids, and their columns and the box's vectors by component.
void add_atom_scales(Hdf5File& file, const Tables& box, const std::vector<DistributedArray>& arrays) {
  write_component_scale(file);
  for (const auto& [name, vector] : box) {
    file.write_array(name, vector);
    file.attach_scales(name, {component_scale});
  }
  file.make_scale("id");
  for (const DistributedArray& array : arrays) {
    std::vector<std::string> scales{"id"};
    if (array.shape.size() > 1) scales.emplace_back(component_scale);
    if (array.name != "id") file.attach_scales(array.name, scales);
  }
}

}  // namespace

void export_checkpoint(const Checkpoint& checkpoint, const Manifest& manifest, const Path& destination) {
  Hdf5File file(destination, Hdf5File::Mode::create);
  file.set_attribute("/", export_marker, Index{1});
  file.set_attribute("/", "step", manifest.step);
  file.set_attribute("/", "time", manifest.time);

  std::vector<DistributedArray> arrays;
  for (const auto& [name, layout] : manifest.arrays) {
    if (!layout.is_exported) continue;
    const Shape& shape = layout.shape;
    // Exports hold doubles whatever the run's precision, so that one program reads them all.
    file.create_array(name, shape, layout.precision == Precision::single ? Precision::full : layout.precision);
    const auto put = [&file, array = name](Range rows, std::span<const double> values) {
      file.write_rows(array, rows, values);
    };
    arrays.push_back({name, shape, Box::whole(shape), nullptr, put});
  }
  CheckpointReader reader(checkpoint, manifest);
  for (const DistributedArray& array : arrays) reader.load(array);

  const bool has_grid = manifest.coordinates.contains("x_faces");
  (has_grid ? add_flow_scales : add_atom_scales)(file, manifest.coordinates, arrays);
  file.close();
}

bool is_export(const Path& path) {
  try {
    return Hdf5File(path, Hdf5File::Mode::read).attribute("/", export_marker) > 0;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace a2::io
