// Splits a large nest among OpenMP's threads.
#pragma once

#include <cstdint>

#include "loop/context.hpp"
#include "loop/nest.hpp"

namespace exactops {

// What one thread does with its part of a nest.
struct Job {
  void (*walk)(Nest&, const Job&);
  Microkernel loop;
  const Kernels& kernels;
  std::int64_t bytes;  // that the whole nest reads and writes
  bool stream;
};

// Work is as in Path::work. Starting a thread costs about half of this much.
inline constexpr std::int64_t work_per_thread = 192 << 10;

inline std::int64_t threads_worth(std::int64_t work, const Context& context) {
  return work * context.cost / work_per_thread;
}

// The nest is simplified.
void run_in_threads(Nest& nest, const Job& job, std::int64_t work, const Context& context);

}  // namespace exactops
