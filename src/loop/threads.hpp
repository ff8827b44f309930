// Splits a large nest among OpenMP's threads.
#pragma once

#include <cstdint>

#include "loop/context.hpp"
#include "loop/nest.hpp"

namespace exactops {

// What one thread does with its part of a nest.
struct Job {
  void (*walk)(Nest&, const Job&);
  Loop loop;
  const Kernels& kernels;
  bool stream;
};

// Starting a thread costs about as much as moving this many bytes in vector code.
inline constexpr std::int64_t bytes_per_thread = 224 << 10;

// The nest is simplified, and `bytes` is how much it reads and writes.
void run_in_threads(Nest& nest, const Job& job, std::int64_t bytes, const Context& context);

}  // namespace exactops
