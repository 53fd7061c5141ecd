// Output that the ranks' background writers make together, while the run goes on.
#pragma once

#include "io/files/async_writer.hpp"
#include "solver/comm/communicator.hpp"

namespace a2::method {

/// Runs tasks on every rank's `AsyncWriter` at once, with a communicator of their own. A failure on any rank, in such a
/// task or before it, stops all their writers, so none is left waiting for another.
class CollectiveWriter {
 public:
  /// It is collective.
  explicit CollectiveWriter(const comm::Communicator& ranks) : ranks_(ranks.for_background()) {}

  /// Queues a task, which every rank must do in the same order. It ends on no rank before it has ended on all.
  void write(io::AsyncWriter& writer, std::function<void()> task);

  // The rest is for use within a task.

  const comm::Communicator& ranks() const { return ranks_; }

  /// Does work of this rank's alone, unless some has failed. A failure waits for `agree`, so the ranks stay in step.
  /// Any other exception in a task aborts the job.
  void attempt(const std::function<void()>& work);

  /// Waits for all ranks, and ends the task on all if an attempt has failed on any.
  void agree();

 private:
  std::string first_failure(const std::string& own) const;

  comm::Communicator ranks_;
  std::string failure_;
};

/// A text file to which the ranks append side by side, within one task of a `CollectiveWriter`. Those that bring text
/// must be on the root's node, since a network file system does not merge what several nodes write to one page.
class SharedTextFile {
 public:
  /// Has the root `begin` the file or add to it, and goes on from its end. It is collective.
  SharedTextFile(CollectiveWriter& writer, Path path, const std::function<void()>& begin);

  /// Appends each rank's text, in the order of the ranks. It is collective.
  void append(std::string_view own);

  /// Closes the file, collectively.
  void close();

 private:
  CollectiveWriter& writer_;
  Path path_;
  std::optional<io::File> file_;  ///< Opened at this rank's first text.
  std::size_t end_ = 0;
};

}  // namespace a2::method
