// How a call will run, as values that are made without touching its data.
#pragma once

#include <algorithm>
#include <cstdint>

#include "loop/context.hpp"
#include "loop/nest.hpp"

namespace exactops {

// Work is as in Path::work. Starting a team takes from 1.5 to 5 microseconds, by the machine. At
// the upper end, that is as long as this much work takes in L2.
inline constexpr std::int64_t work_per_thread = 320 << 10;

// A call on fewer bytes fits in any processor's cache.
inline constexpr std::int64_t small_call_bytes = 1 << 20;

inline std::int64_t useful_threads(std::int64_t work, const Context& context) {
  return work * context.cost / work_per_thread;
}

// Whether a call needs neither streaming nor threads.
inline bool is_small(std::int64_t bytes, std::int64_t work, const Context& context) {
  // On fewer bytes, weighing the work would be a noticeable part of the call.
  constexpr std::int64_t tiny_call_bytes = 2 << 10;
  if (bytes < tiny_call_bytes) return true;
  return bytes < small_call_bytes &&
         (context.max_threads == 1 || useful_threads(work, context) < 2);
}

struct Plan {
  // What the call reads and writes, in whole cache lines where elements have gaps.
  std::int64_t bytes = 0;
  int threads = 1;
  // The output bypasses the cache.
  bool stream = false;
};

// A call that touches this much would evict its own output before the caller could read it.
std::int64_t streaming_bytes();

// The nest is simplified.
Plan plan_call(const Path& path, const Nest& nest, const Context& context);

// For a caller that counts its own bytes and work.
Plan plan_work(std::int64_t bytes, std::int64_t work, const Nest& nest, const Context& context);

// Narrows a simplified nest to one thread's share, which is simplified too. Returns false if that
// is empty. The share depends on the layout alone, so a repeated call finds it in the same cache.
bool keep_share(Nest& nest, int thread, int threads);

}  // namespace exactops
