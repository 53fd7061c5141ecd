#include "solver/flow/initial/regridded_field.hpp"

#include <fmt/core.h>

#include <utility>

namespace a2::flow {

const std::vector<double>& faces_in(const io::Manifest& manifest, int axis) {
  return manifest.coordinates.at(fmt::format("{}_faces", "xyz"[axis]));
}

RegriddedField::RegriddedField(io::CheckpointReader& reader, const io::Manifest& manifest, const FlowModel& model,
                               int field, Range columns)
    : reader_(reader),
      manifest_(manifest),
      grid_(model.grid),
      field_(field),
      name_(model.name_of(field)),
      old_cells_(io::Box::whole(manifest.arrays.at(name_).shape)),
      old_lines_(old_cells_[1].size() + (field == 1 ? 1 : 0)),
      y_(faces_in(manifest, 1), grid_.y),
      z_(faces_in(manifest, 2), grid_.z) {
  const AxisRegridding x(faces_in(manifest, 0), grid_.x);
  std::map<Index, Index> place_of_column;
  for (Index i = columns.begin; i < columns.end; ++i) {
    for (const auto& [old_i, weight] : of_x_.emplace_back(x.of(i, field == 0))) place_of_column[old_i] = 0;
  }
  for (auto& [old_i, place] : place_of_column) {
    if (old_runs_.empty() || old_runs_.back().end != old_i) old_runs_.push_back({old_i, old_i});
    ++old_runs_.back().end;
    place = old_columns_++;
  }
  for (AxisRegridding::Weights& weights : of_x_) {
    for (auto& [old_i, weight] : weights) old_i = place_of_column.at(old_i);
  }
}

RegriddedField::Plane RegriddedField::plane(Index k) {
  if (field_ == 2 && grid_.z.is_boundary(k)) return Plane(of_x_.size() * grid_.y.cells());
  Plane at_height(old_lines_ * old_columns_);
  std::map<Index, Plane> earlier = std::exchange(old_planes_, {});  // The next plane needs most of these again.
  for (const auto& [old_k, weight] : z_.of(k, field_ == 2)) {
    Plane& old = old_planes_[old_k];
    if (old.empty()) old = earlier.contains(old_k) ? std::move(earlier[old_k]) : old_plane(old_k);
    for (std::size_t n = 0; n < old.size(); ++n) at_height[n] += weight * old[n];
  }
  return regrid_in_plane(at_height);
}

RegriddedField::Plane RegriddedField::old_plane(Index k) const {
  const io::Box all_runs{{k, k + 1}, {0, old_lines_}, {0, old_columns_}};
  Plane plane(all_runs.size());
  for (Index place = 0; const Range run : old_runs_) {
    std::vector<double> values(old_lines_ * run.size());
    read_with_high_face(all_runs.with(2, run), values);
    io::copy_overlap(all_runs.with(2, {place, place + run.size()}), values, all_runs, plane);
    place += run.size();
  }
  return plane;
}

/// Reads a box of the old field. For a component of the velocity it may reach one past the last cell, to the high face.
void RegriddedField::read_with_high_face(const io::Box& box, std::span<double> values) const {
  const io::Box inside = overlap(box, old_cells_);
  if (inside == box) {
    reader_.read(name_, box, values);
    return;
  }
  std::vector<double> of_cells(inside.size());
  reader_.read(name_, inside, of_cells);
  io::copy_overlap(inside, of_cells, box, values);

  const int normal = 2 - field_;  // A box's axes are z, y and x.
  const io::Box face = box.with(normal, {old_cells_[normal].end, box[normal].end});
  io::copy_overlap(face, read_high_face(face), box, values);
}

/// The velocity through part of the high face. An open face is stored, a periodic one is the low face's image, and
/// nothing passes a closed one.
std::vector<double> RegriddedField::read_high_face(const io::Box& face) const {
  const std::string side = face_name(field_, 1);
  const std::string type = manifest_.settings.value_of("boundary." + side + ".type");
  const io::Box on_low_face = face.with(2 - field_, {0, 1});
  std::vector<double> values(face.size());
  if (const std::string open = side + "_" + name_; manifest_.arrays.contains(open)) {
    // An x or a y face is stored without that axis, and a z face as one plane.
    reader_.read(open, field_ == 2 ? on_low_face : io::Box{face[0], face[1 + field_]}, values);
  } else if (type.empty() || type == io::toml_text("periodic")) {
    reader_.read(name_, on_low_face, values);
  }
  return values;
}

/// Interpolates an old plane in y, and then in x.
RegriddedField::Plane RegriddedField::regrid_in_plane(const Plane& old) const {
  Plane values;
  values.reserve(of_x_.size() * grid_.y.cells());
  for (Index j = 0; j < grid_.y.cells(); ++j) {
    std::vector<double> line(old_columns_);
    for (const auto& [old_j, weight] : y_.of(j, field_ == 1)) {
      for (Index i = 0; i < old_columns_; ++i) line[i] += weight * old[old_j * old_columns_ + i];
    }
    for (const AxisRegridding::Weights& weights : of_x_) {
      double& value = values.emplace_back();
      for (const auto& [place, weight] : weights) value += weight * line[place];
    }
  }
  return values;
}

}  // namespace a2::flow
