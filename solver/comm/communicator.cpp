#include "solver/comm/communicator.hpp"

#include <numeric>

#include "base/errors.hpp"
#include "base/ticker.hpp"

namespace a2::comm {

Communicator::Communicator(MPI_Comm handle)
    : handle_(new MPI_Comm(handle), [](MPI_Comm* owned) {
        if (*owned != MPI_COMM_WORLD && *owned != MPI_COMM_SELF) MPI_Comm_free(owned);
        delete owned;
      }) {
  check_mpi(MPI_Comm_rank(handle, &rank_), "asking for a rank");
  check_mpi(MPI_Comm_size(handle, &size_), "counting ranks");
}

Communicator Communicator::world() { return Communicator(MPI_COMM_WORLD); }
Communicator Communicator::self() { return Communicator(MPI_COMM_SELF); }

std::optional<Communicator> Communicator::subgroup(bool join, int key) const {
  MPI_Comm group = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(get(), join ? 0 : MPI_UNDEFINED, key, &group), "forming a group of ranks");
  if (!join) return std::nullopt;
  return Communicator(group);
}

Communicator Communicator::for_background() const {
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(get(), &copy), "copying a group of ranks");
  Communicator background(copy);
  background.sleeps_ = true;
  return background;
}

template <auto blocking, auto immediate, class... Arguments>
void Communicator::collective(std::string_view action, Arguments... arguments) const {
  if (!sleeps_) return check_mpi(blocking(arguments..., get()), action);
  constexpr double seconds_between_tests = 50e-6;  // Messages move only during a test.
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(immediate(arguments..., get(), &request), action);
  for (int done = 0;; sleep_for(seconds_between_tests)) {
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), action);
    if (done != 0) return;
  }
}

int Communicator::node() const {
  MPI_Comm shared = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(get(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared), "finding the nodes");
  return Communicator(shared).all_gather(rank_).front();
}

int Communicator::count_nodes() const { return static_cast<int>(sum({node() == rank_ ? 1 : 0}).front()); }

void Communicator::barrier() const { collective<MPI_Barrier, MPI_Ibarrier>("waiting for the other ranks"); }

std::size_t Communicator::total(const std::vector<int>& counts) {
  return std::reduce(counts.begin(), counts.end(), std::size_t{0});
}

std::vector<int> Communicator::counts_of_all(std::size_t own) const {
  const int count = static_cast<int>(own);
  std::vector<int> counts(size_);
  collective<MPI_Allgather, MPI_Iallgather>("gathering sizes", &count, 1, MPI_INT, counts.data(), 1, MPI_INT);
  return counts;
}

void Communicator::all_gather_bytes(const void* own, const std::vector<int>& counts, void* all) const {
  std::vector<int> offsets(size_);
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  collective<MPI_Allgatherv, MPI_Iallgatherv>("gathering values", own, counts[rank_], MPI_BYTE, all, counts.data(),
                                              offsets.data(), MPI_BYTE);
}

std::vector<Index> Communicator::sum(std::vector<Index> own) const {
  collective<MPI_Allreduce, MPI_Iallreduce>("summing counts", MPI_IN_PLACE, own.data(), static_cast<int>(own.size()),
                                            MPI_INT64_T, MPI_SUM);
  return own;
}

std::vector<Index> Communicator::all_to_all(const std::vector<Index>& given) const {
  std::vector<Index> received(size_);
  collective<MPI_Alltoall, MPI_Ialltoall>("swapping counts", given.data(), 1, MPI_INT64_T, received.data(), 1,
                                          MPI_INT64_T);
  return received;
}

void Communicator::all_to_all_items(const void* own, const std::vector<Index>& sent, void* values,
                                    const std::vector<Index>& received, std::size_t item_bytes) const {
  const auto in_bytes = [&](const std::vector<Index>& counts) {
    std::vector<int> sizes(size_);
    std::vector<int> offsets(size_);
    std::ranges::transform(counts, sizes.begin(), [&](Index count) { return static_cast<int>(count * item_bytes); });
    std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
    return std::pair(sizes, offsets);
  };
  const auto [sent_sizes, sent_offsets] = in_bytes(sent);
  const auto [received_sizes, received_offsets] = in_bytes(received);
  collective<MPI_Alltoallv, MPI_Ialltoallv>("sending values to all ranks", own, sent_sizes.data(), sent_offsets.data(),
                                            MPI_BYTE, values, received_sizes.data(), received_offsets.data(), MPI_BYTE);
}

std::vector<std::string> Communicator::all_gather_text(std::string_view own) const {
  const std::vector<int> counts = counts_of_all(own.size());
  std::string all(total(counts), '\0');
  all_gather_bytes(own.data(), counts, all.data());
  std::vector<std::string> texts;
  std::size_t offset = 0;
  for (const int count : counts) {
    texts.push_back(all.substr(offset, count));
    offset += count;
  }
  return texts;
}

std::string Communicator::first_text(std::string_view own) const {
  for (const std::string& text : all_gather_text(own)) {
    if (!text.empty()) return text;
  }
  return {};
}

int Communicator::max_while_sleeping(int value) const {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, get(), &request),
            "waiting for the end of the run");
  int done = 0;
  int status = MPI_SUCCESS;
  while ((status = MPI_Test(&request, &done, MPI_STATUS_IGNORE)) == MPI_SUCCESS && done == 0) sleep_for(0.01);
  check_mpi(status, "waiting for the end of the run");
  return value;
}

void Communicator::check_together(const std::function<void()>& check) const {
  std::string own;
  try {
    check();
  } catch (const InputError& error) {
    own = error.what();
  }
  if (const std::string problem = first_text(own); !problem.empty()) throw InputError(problem);
}

}  // namespace a2::comm
