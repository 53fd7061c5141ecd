// Whole files. Failures throw `std::system_error`, naming the path.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace a2 {

using Path = std::filesystem::path;

/// Reads no more than `most_bytes`.
std::string read_file(const Path& path, std::size_t most_bytes = std::string::npos);

void write_file(const Path& path, std::string_view text);
void append_to_file(const Path& path, std::string_view text);

/// Returns once the file's bytes, or the folder's entries, would survive a power cut.
void make_durable(const Path& path);

/// XXH3, as 16 hexadecimal digits.
std::string checksum_of_text(std::string_view text);
std::string checksum_of_file(const Path& path);

}  // namespace a2
