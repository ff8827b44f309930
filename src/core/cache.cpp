#include "core/cache.hpp"

#include <algorithm>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace exactops {

std::int64_t last_level_cache_bytes() {
  // A server reports the sum over its core complexes, or a cache that dozens of cores share.
  constexpr std::int64_t most = 32 << 20;
#ifdef _SC_LEVEL3_CACHE_SIZE
  // Asking takes microseconds in a virtual machine.
  static const std::int64_t reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
  if (reported > 0) return std::min(reported, most);
#endif
  return most / 2;
}

}  // namespace exactops
