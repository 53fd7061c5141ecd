#include "io/files.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <vector>

namespace a2 {
namespace {

class File {
 public:
  File(const Path& path, const char* mode) : path_(path), stream_(std::fopen(path.c_str(), mode)) {
    check(stream_ != nullptr, "open");
  }

  /// Shows `visit` the file piece by piece, while it returns true.
  template <class Visit>
  void read(const Visit& visit) {
    std::vector<char> piece(1 << 18);
    while (std::feof(stream_.get()) == 0) {
      const std::size_t count = std::fread(piece.data(), 1, piece.size(), stream_.get());
      check(std::ferror(stream_.get()) == 0, "read");
      if (!visit(std::string_view(piece.data(), count))) return;
    }
  }

  /// A network file system may report a failed write only on closing.
  void write_and_close(std::string_view text) {
    check(std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size(), "write");
    check(std::fclose(stream_.release()) == 0, "write");
  }

  /// EINVAL: the file system has nothing to flush for this kind of file.
  void synchronise() { check(fsync(fileno(stream_.get())) == 0 || errno == EINVAL, "flush"); }

 private:
  struct Close {
    void operator()(std::FILE* stream) const noexcept { std::fclose(stream); }
  };

  void check(bool succeeded, std::string_view verb) const {
    if (succeeded) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} {}", verb, path_.string()));
  }

  Path path_;
  std::unique_ptr<std::FILE, Close> stream_;
};

}  // namespace

std::string read_file(const Path& path, std::size_t most_bytes) {
  std::string text;
  File(path, "rb").read([&](std::string_view piece) {
    text += piece.substr(0, most_bytes - text.size());
    return text.size() < most_bytes;
  });
  return text;
}

void write_file(const Path& path, std::string_view text) { File(path, "wb").write_and_close(text); }
void append_to_file(const Path& path, std::string_view text) { File(path, "ab").write_and_close(text); }
void make_durable(const Path& path) { File(path, "rb").synchronise(); }

std::string checksum_of_text(std::string_view text) {
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

std::string checksum_of_file(const Path& path) {
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(), XXH3_freeState);
  if (XXH3_64bits_reset(state.get()) != XXH_OK) throw std::bad_alloc();
  File(path, "rb").read([&](std::string_view piece) {
    return XXH3_64bits_update(state.get(), piece.data(), piece.size()) == XXH_OK;
  });
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

}  // namespace a2
