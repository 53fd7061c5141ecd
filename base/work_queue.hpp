// A queue of tasks that one background thread runs in order.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace a2 {

/// Does tasks in order, on a thread of its own. Once one has thrown, the rest are dropped, so a task may rely on all
/// before it. Any thread may call it. Its destructor waits for the task in hand, and drops the rest.
class WorkQueue {
 public:
  using Task = std::function<void()>;

  /// What is called in place of a task that is dropped, with the reason. It must not throw.
  using IfDropped = std::function<void(const std::string&)>;

  WorkQueue();

  void push(Task task, IfDropped if_dropped = nullptr);

  /// The number of tasks left, the running one included. A task counts until all that it holds is released.
  std::size_t tasks_left() const;
  void wait_for_fewer_than(std::size_t tasks) const;

  /// The `signs_of_life` of the queue's thread; none if it has nothing to do.
  std::optional<unsigned> progress() const;

  /// The message of the task that threw; empty if none has.
  std::string failure() const;

 private:
  struct Entry {
    Task task;
    IfDropped if_dropped;
  };

  void work(const std::stop_token& stop);

  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  std::deque<Entry> tasks_;
  std::string failure_;
  const std::atomic<unsigned>* signs_ = nullptr;
  std::jthread thread_;
};

}  // namespace a2
