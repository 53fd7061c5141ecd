#include "base/work_queue.hpp"

#include <sched.h>

#include <cstring>
#include <utility>

#include "base/signs_of_life.hpp"

namespace a2 {
namespace {

/// Frees this thread from the one core that mpirun may have bound the rank to, which the rank keeps busy. The kernel
/// still confines it to the job's cores.
void use_any_core() {
  cpu_set_t all;
  std::memset(&all, 0xFF, sizeof(all));
  sched_setaffinity(0, sizeof(all), &all);  // A hint: sharing the core works too.
}

}  // namespace

WorkQueue::WorkQueue() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

void WorkQueue::push(Task task, IfDropped if_dropped) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back({std::move(task), std::move(if_dropped)});
  changed_.notify_all();
}

std::size_t WorkQueue::tasks_left() const {
  const std::scoped_lock lock(mutex_);
  return tasks_.size();
}

void WorkQueue::wait_for_fewer_than(std::size_t tasks) const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.size() < tasks; });
}

std::optional<unsigned> WorkQueue::progress() const {
  const std::scoped_lock lock(mutex_);
  return tasks_.empty() || signs_ == nullptr ? std::nullopt : std::optional(signs_->load());
}

std::string WorkQueue::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void WorkQueue::work(const std::stop_token& stop) {
  use_any_core();
  std::unique_lock lock(mutex_);
  signs_ = &signs_of_life;
  while (changed_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    Entry entry = std::exchange(tasks_.front(), {});
    std::string failure = failure_.empty() && stop.stop_requested() ? "the run has ended" : failure_;
    lock.unlock();
    if (!failure.empty() && entry.if_dropped) entry.if_dropped(failure);
    try {
      if (failure.empty()) entry.task();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    entry = {};
    ++signs_of_life;
    lock.lock();
    failure_ = failure;
    tasks_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace a2
