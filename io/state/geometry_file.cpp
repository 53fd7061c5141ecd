#include "io/state/geometry_file.hpp"

#include <nlohmann/json.hpp>

namespace a2::io {

std::string GeometryFile::as_json() const {
  const nlohmann::ordered_json json{
      {"solids", solids}, {"lines", lines}, {"warnings", warnings}, {"errors", errors}, {"tables", tables}};
  return json.dump() + '\n';
}

}  // namespace a2::io
