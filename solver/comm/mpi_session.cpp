#include "solver/comm/mpi_session.hpp"

#include <fmt/core.h>
#include <mpi.h>
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <mutex>
#include <system_error>

#include "base/errors.hpp"
#include "base/signs_of_life.hpp"

namespace a2::comm {
namespace {

// Kept here so that a report needs nothing of MPI, which may be what has hung.
std::string who_we_are;
std::atomic<Index> last_step = -1;
std::mutex activity_lock;
std::string activity = "starting";

void report(std::string_view error) {
  const Index step = last_step;
  const std::scoped_lock lock(activity_lock);
  const std::string when = step < 0 ? "while " + activity : fmt::format("after step {}", step);
  std::fputs(fmt::format("a2solve: error on {} {}: {}\n", who_we_are, when, error).c_str(), stderr);
}

/// Reports a full device as bad input. The batch script does not requeue after "a2solve: error: ", whatever status the
/// launcher passes on.
void report_as_bad_input(const OutOfMemory& error) {
  std::fputs(fmt::format("a2solve: error: {} is {}. Free some, make the case smaller, or use more GPUs or nodes\n",
                         who_we_are, error.what())
                 .c_str(),
             stderr);
}

[[noreturn]] void abort_job() noexcept {
  ExitStatus status = ExitStatus::failed;
  try {
    if (std::current_exception()) std::rethrow_exception(std::current_exception());
  } catch (const OutOfMemory& error) {
    if (last_step < 0) status = ExitStatus::bad_input;
    status == ExitStatus::bad_input ? report_as_bad_input(error) : report(error.what());
  } catch (const std::exception& error) {
    report(error.what());
  }
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
  std::_Exit(static_cast<int>(status));
}

/// NCCL opens some 34 sockets for each peer on another node, and MPI one. The usual soft limit is 1,024 files.
void raise_open_file_limit() {
  const auto check = [](int status) {
    if (status != 0) throw std::system_error(errno, std::generic_category(), "raising the limit on open files");
  };
  rlimit limit{};
  check(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = limit.rlim_max;
  check(setrlimit(RLIMIT_NOFILE, &limit));
}

}  // namespace

void abandon_job(std::string_view reason) noexcept {
  report(reason);
  std::_Exit(static_cast<int>(ExitStatus::failed));
}

void check_mpi(int status, std::string_view action) {
  ++signs_of_life;
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(fmt::format("MPI failed while {}: {}", action, text.data()));
}

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check_mpi(MPI_Get_processor_name(name.data(), &length), "asking for the host's name");
  return name.data();
}

void MpiSession::note_step(Index step) { last_step = step; }

void MpiSession::note_activity(std::string words) {
  const std::scoped_lock lock(activity_lock);
  activity = std::move(words);
}

MpiSession::MpiSession() {
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "starting");
  int rank = 0;
  check_mpi(MPI_Comm_rank(MPI_COMM_WORLD, &rank), "starting");
  who_we_are = fmt::format("rank {} ({})", rank, host_name());
  std::set_terminate(abort_job);
  if (provided < MPI_THREAD_MULTIPLE) throw std::runtime_error("this MPI library lacks MPI_THREAD_MULTIPLE");
  for (MPI_Comm ranks : {MPI_COMM_WORLD, MPI_COMM_SELF})
    check_mpi(MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN), "starting");
  raise_open_file_limit();
}

MpiSession::~MpiSession() { MPI_Finalize(); }

}  // namespace a2::comm
