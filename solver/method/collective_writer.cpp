#include "solver/method/collective_writer.hpp"

namespace a2::method {
namespace {

/// A failure that every rank knows of.
struct AgreedFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace

// A writer that has failed drops its tasks, but still takes part in their first `agree`, which ends them elsewhere.
void CollectiveWriter::write(io::AsyncWriter& writer, std::function<void()> task) {
  const auto run = [this, task = std::move(task)] {
    try {
      agree();
      task();
      agree();
    } catch (const AgreedFailure&) {
      throw;
    } catch (const std::exception&) {
      std::terminate();
    }
  };
  writer.write(run, [this](const std::string& reason) { first_failure(reason); });
}

void CollectiveWriter::attempt(const std::function<void()>& work) {
  try {
    if (failure_.empty()) work();
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
  }
}

void CollectiveWriter::agree() {
  if (const std::string failure = first_failure(failure_); !failure.empty()) throw AgreedFailure(failure);
}

std::string CollectiveWriter::first_failure(const std::string& own) const {
  return ranks_.sum({std::ssize(own)}).front() == 0 ? "" : ranks_.first_text(own);
}

SharedTextFile::SharedTextFile(CollectiveWriter& writer, Path path, const std::function<void()>& begin)
    : writer_(writer), path_(std::move(path)) {
  writer_.attempt([&] {
    if (!writer_.ranks().is_root()) return;
    begin();
    end_ = std::filesystem::file_size(path_);
  });
  writer_.agree();
  end_ = writer_.ranks().all_gather(end_).front();
}

void SharedTextFile::append(std::string_view own) {
  const std::vector<std::size_t> sizes = writer_.ranks().all_gather(own.size());
  writer_.attempt([&] {
    if (own.empty()) return;
    if (!file_) file_.emplace(path_, io::File::Mode::update);
    file_->write_at(std::reduce(sizes.begin(), sizes.begin() + writer_.ranks().rank(), end_), own);
  });
  end_ = std::reduce(sizes.begin(), sizes.end(), end_);
}

void SharedTextFile::close() {
  writer_.agree();  // An object store uploads the file whenever it is closed after a change.
  writer_.attempt([&] {
    if (file_) file_->close();
  });
}

}  // namespace a2::method
