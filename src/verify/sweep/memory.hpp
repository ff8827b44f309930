// The memory in which a sweep's tensors lie.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace exactops::verify {

// What device allocators give.
inline constexpr std::size_t buffer_alignment = 512;

// Shared, because a Python kernel may keep a tensor after it has returned.
using Block = std::shared_ptr<std::byte>;

// Aligned to buffer_alignment and uninitialised. It is wiped before it is freed.
Block allocate_on_heap(std::size_t bytes);

// Whole pages of zeros, each of which takes memory only once it is touched. With `is_shared`, a
// child process that is forked later sees the same pages.
Block map_pages(std::size_t bytes, bool is_shared = false);

std::size_t page_size();

// Makes mapped pages untouched again. False if this system cannot tell when they are next touched.
bool arm_fence(std::span<std::byte> pages);

// How far into the pages of an armed fence the first one lies that has been touched since.
std::optional<std::size_t> find_touched_page(std::span<std::byte> pages);

}  // namespace exactops::verify
