// Atomic updates of a growing file, by a write-ahead journal.
#pragma once

#include <map>
#include <span>

#include "io/files/files.hpp"

namespace a2::io {

/// A growing file whose changes take effect all at once or not at all, whenever the job or the machine dies.
///
/// New bytes go straight to its end, where nothing yet points to them. Changes to older bytes wait in memory. `commit`
/// saves those in a journal beside the file, applies them, and removes the journal. Opening the file applies any whole
/// journal that a crash left behind.
class JournalledFile {
 public:
  /// Opens the file, or creates it. Until its first commit, it starts with zeros.
  explicit JournalledFile(const Path& path);

  std::size_t size() const { return size_; }
  void resize(std::size_t size) { size_ = size; }

  /// Reads bytes, with the uncommitted changes. What was never written reads as zeros.
  void read(std::size_t offset, std::span<char> bytes);
  void write(std::size_t offset, std::string_view bytes);

  /// Adds bytes that are written by other means, before the next commit: through the page cache of this node, so that
  /// the commit syncs them too. They must lie beyond what is committed.
  void reserve(std::size_t offset, std::size_t bytes);

  void commit();

  static Path journal_of(const Path& path) { return path.string() + ".journal"; }

 private:
  static constexpr std::size_t page_bytes = 4096;

  std::string journal() const;
  void read_journal(std::string_view text);
  void apply_changes();

  Path path_;
  File file_;
  std::size_t size_;
  std::size_t guarded_bytes_ = 0;                     ///< The file's first bytes, which hold what was committed.
  std::map<std::size_t, std::string> changed_pages_;  ///< By number. They end where the guarded bytes do.
};

}  // namespace a2::io
