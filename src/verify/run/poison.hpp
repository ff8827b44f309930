// Keeps a kernel from finding an answer in memory that it allocates and never writes.
//
// A PoisonedHeap overwrites a reference's temporary tensors and the results of earlier calls, but
// not in the blocks that glibc caches, nor under another allocator. Any allocator hands out
// recently freed blocks first. So just before a kernel runs, we take several blocks of the output's
// size from its allocator, fill them, and free them again.
#pragma once

#include <cstddef>
#include <vector>

#include <exactops/view.hpp>

namespace exactops::verify {

// The size in bytes of each block to poison. All of them must be allocated before one is freed.
// A user's reference also leaves answers in wider types than the output's.
std::vector<std::size_t> sizes_to_poison(const ConstView& output, bool has_reference);

// Poisons those blocks for malloc and new. An allocator with a cache of its own, as NumPy and
// devices have, must be poisoned too, by the kernel's wrapper.
void poison_caches(const ConstView& output, bool has_reference);

}  // namespace exactops::verify
