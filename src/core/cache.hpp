#pragma once

#include <cstdint>

namespace exactops {

// The size of the last-level cache that one core can count on.
std::int64_t last_level_cache_bytes();

}  // namespace exactops
