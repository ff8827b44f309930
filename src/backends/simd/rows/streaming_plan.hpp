// When a Block's stores bypass the cache, and how far ahead its inputs are then fetched.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "backends/block.hpp"

namespace exactops {

// Whether nearly every cache line of the output would be streamed whole. One that is only partly
// streamed costs more than streaming saves.
bool is_worth_streaming(const Block& block, std::int64_t element_size, std::int64_t vector_bytes);

// For each input, how many bytes past an element lies the one to prefetch, modulo 2^64.
using PrefetchOffsets = std::array<std::uint64_t, max_operands>;
PrefetchOffsets prefetch_offsets(const Block& block, std::size_t inputs, std::int64_t element_size);

}  // namespace exactops
