// MPI collectives on data in the hosts' memory. Arrays on the devices go through `Exchange`.
#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "solver/comm/mpi_session.hpp"

namespace a2::comm {

/// A group of ranks. All but the accessors are collective.
class Communicator {
 public:
  static Communicator world();
  static Communicator self();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm get() const { return *handle_; }

  /// The communicator of the ranks that `join`, in the order of their keys.
  std::optional<Communicator> subgroup(bool join, int key) const;

  /// The same ranks, for a background thread. Its collectives sleep while they wait, and leave the cores to the run.
  Communicator for_background() const;

  /// The lowest rank that shares this one's memory, which names the node.
  int node() const;
  int count_nodes() const;

  void barrier() const;

  /// Gathers every rank's values on every rank, one rank after another (MPI_Allgatherv).
  template <class T>
  std::vector<T> all_gather_v(std::span<const T> own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::vector<int> counts = counts_of_all(own.size_bytes());
    std::vector<T> all(total(counts) / sizeof(T));
    all_gather_bytes(own.data(), counts, all.data());
    return all;
  }

  /// Gathers lists that are equally long on all ranks, which saves asking for their lengths.
  template <class T>
  std::vector<T> all_gather_rows(std::span<const T> own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_ * own.size());
    all_gather_bytes(own.data(), std::vector<int>(size_, static_cast<int>(own.size_bytes())), all.data());
    return all;
  }

  template <class T>
  std::vector<T> all_gather(const T& own) const {
    return all_gather_rows<T>({&own, 1});
  }

  std::vector<Index> sum(std::vector<Index> own) const;

  /// Sends each rank its entry, and returns what each sent to this one (MPI_Alltoall).
  std::vector<Index> all_to_all(const std::vector<Index>& given) const;

  /// Sends each rank its `counts` of the values in `own`, and returns those sent to this one (MPI_Alltoallv).
  template <class T>
  std::vector<T> all_to_all_v(std::span<const T> own, const std::vector<Index>& counts) const {
    const std::vector<Index> received = all_to_all(counts);
    std::vector<T> values(std::reduce(received.begin(), received.end()));
    all_to_all_items(own.data(), counts, values.data(), received, sizeof(T));
    return values;
  }

  /// Sends each rank its own list, and returns the values sent to this one.
  template <class T>
  std::vector<T> all_to_all_v(const std::vector<std::vector<T>>& for_rank) const {
    std::vector<T> own;
    std::vector<Index> counts;
    for (const std::vector<T>& values : for_rank) {
      own.insert(own.end(), values.begin(), values.end());
      counts.push_back(std::ssize(values));
    }
    return all_to_all_v<T>(own, counts);
  }

  std::vector<std::string> all_gather_text(std::string_view own) const;

  /// The text of the first rank whose own is not empty.
  std::string first_text(std::string_view own) const;

  /// The largest of the ranks' values. Ranks that come early wait without using their cores, and show no sign of life.
  int max_while_sleeping(int value) const;

  /// Runs `check` on each rank. If it throws `InputError` on any, all throw the first of those.
  void check_together(const std::function<void()>& check) const;

 private:
  /// Calls a collective, in its blocking form or else in its immediate one.
  template <auto blocking, auto immediate, class... Arguments>
  void collective(std::string_view action, Arguments... arguments) const;

  void all_to_all_items(const void* own, const std::vector<Index>& sent, void* values,
                        const std::vector<Index>& received, std::size_t item_bytes) const;
  explicit Communicator(MPI_Comm handle);

  static std::size_t total(const std::vector<int>& counts);
  std::vector<int> counts_of_all(std::size_t own) const;
  void all_gather_bytes(const void* own, const std::vector<int>& counts, void* all) const;

  std::shared_ptr<MPI_Comm> handle_;
  int rank_ = 0;
  int size_ = 1;
  bool sleeps_ = false;
};

}  // namespace a2::comm
