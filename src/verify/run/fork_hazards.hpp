// What a forked child lacks: its parent's other threads, and the devices that its parent opened.
// A right kernel can fail for lack of them, and must not be blamed for that.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace exactops::verify {

// Ends the idle threads of each GNU OpenMP runtime in this process. Otherwise a child that starts
// a parallel region waits for them for ever. A runtime starts new threads when it needs them.
void end_openmp_threads();

// The file of an accelerator that this process has opened, or "" if there is none.
std::string find_opened_device();

// The threads of this process that a child did not inherit. Outside Linux it finds nothing.
//
// An idle worker sleeps on a futex, which is a word in memory, and whoever gives it work changes
// that word. So if the word differs in the child's copy of memory, the child has given work to a
// thread that it does not have. That tells such a child from one with a deadlock of its own.
class LostThreads {
 public:
  LostThreads() = default;
  // Call this in the parent, right after the fork.
  explicit LostThreads(int child);

  // True if the child has given work to a lost thread.
  [[nodiscard]] bool were_given_work() const;
  // True if the child has not run since the last call of this function, cannot wake by itself, and
  // may be waiting for a lost thread.
  [[nodiscard]] bool have_stalled_the_child();

 private:
  int child_ = 0;
  // The threads' directories under /proc.
  std::vector<std::string> threads_;
  std::int64_t child_cpu_nanoseconds_ = -1;
};

}  // namespace exactops::verify
