#include "io/files/journalled_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace a2::io {
namespace {

// A journal is a checksum of the rest, the file's size, and then each page after its number. The last page may be
// short. Numbers are in hexadecimal.
constexpr std::size_t digits = 16;

std::size_t number_at(std::string_view text) { return std::stoull(std::string(text.substr(0, digits)), nullptr, 16); }

}  // namespace

JournalledFile::JournalledFile(const Path& path)
    : path_(path), file_(path, File::Mode::update), size_(std::filesystem::file_size(path)) {
  if (std::filesystem::exists(journal_of(path_))) read_journal(read_file(journal_of(path_)));
  apply_changes();
}

void JournalledFile::read(std::size_t offset, std::span<char> bytes) {
  std::fill(bytes.begin() + file_.read_at(offset, bytes), bytes.end(), 0);
  const std::size_t end = offset + bytes.size();
  for (auto page = changed_pages_.lower_bound(offset / page_bytes);
       page != changed_pages_.end() && page->first * page_bytes < end; ++page) {
    const std::size_t from = std::max(offset, page->first * page_bytes);
    if (from < guarded_bytes_) page->second.copy(&bytes[from - offset], end - from, from % page_bytes);
  }
}

void JournalledFile::write(std::size_t offset, std::string_view bytes) {
  size_ = std::max(size_, offset + bytes.size());
  while (!bytes.empty() && offset < guarded_bytes_) {
    const std::size_t number = offset / page_bytes;
    const std::size_t length = std::min(page_bytes, guarded_bytes_ - number * page_bytes);
    const auto [page, is_new] = changed_pages_.try_emplace(number, length, '\0');
    if (is_new) file_.read_at(number * page_bytes, page->second);
    const std::size_t count = bytes.copy(&page->second[offset % page_bytes], length - offset % page_bytes);
    bytes.remove_prefix(count);
    offset += count;
  }
  file_.write_at(offset, bytes);
}

void JournalledFile::reserve(std::size_t offset, std::size_t bytes) {
  if (offset < guarded_bytes_) throw std::runtime_error("cannot add to " + path_.string() + " before its end");
  size_ = std::max(size_, offset + bytes);
}

void JournalledFile::commit() {
  file_.synchronise();
  write_file(journal_of(path_), journal());
  make_durable(journal_of(path_));
  make_durable(std::filesystem::absolute(path_).parent_path());
  apply_changes();
}

std::string JournalledFile::journal() const {
  std::string text = fmt::format("{:016x}", size_);
  for (const auto& [number, page] : changed_pages_) text += fmt::format("{:016x}", number) + page;
  return checksum_of_text(text) + text;
}

/// Takes up the changes in a journal. A torn one is ignored, since the file had not been touched yet.
void JournalledFile::read_journal(std::string_view text) {
  if (text.size() < 2 * digits || !text.starts_with(checksum_of_text(text.substr(digits)))) return;
  size_ = number_at(text.substr(digits));
  for (std::size_t at = 2 * digits; at < text.size(); at += digits + page_bytes) {
    changed_pages_[number_at(text.substr(at))] = text.substr(at + digits, page_bytes);
  }
}

void JournalledFile::apply_changes() {
  for (const auto& [number, page] : changed_pages_) file_.write_at(number * page_bytes, page);
  changed_pages_.clear();
  file_.resize(size_);
  file_.synchronise();
  file_.close();  // An object store keeps a file only once it is closed.
  std::filesystem::remove(journal_of(path_));
  file_ = File(path_, File::Mode::update);
  guarded_bytes_ = std::max(size_, page_bytes);
}

}  // namespace a2::io
