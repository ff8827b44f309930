// The memory in which a sweep's tensors lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace exactops::verify {

// The alignment that device allocators give.
inline constexpr std::size_t buffer_alignment = 512;

// A part of a buffer, in bytes from the buffer's start.
struct ByteRange {
  std::int64_t begin;
  std::int64_t end;
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end - begin); }
};

// It is shared because a Python kernel may keep a tensor after it has returned.
using Block = std::shared_ptr<std::byte>;

// Aligned to buffer_alignment and uninitialised. The `elements` are wiped before it is freed.
Block allocate_on_heap(std::size_t bytes, ByteRange elements);

// Whole pages of zeros, each of which takes memory only once it is touched. With `is_shared`, a
// child process that is forked later sees the same pages. Throws Error if the system refuses.
Block map_pages(std::size_t bytes, bool is_shared = false);

// Throws the Error that says that a case needs more address space than this process may have.
[[noreturn]] void refuse_address_space(std::uint64_t bytes);

std::size_t page_size();

// Makes mapped pages untouched again. False if this system cannot tell when they are next touched.
bool arm_fence(std::span<std::byte> pages);

// The offset in bytes of the first page that has been touched since the fence was armed.
std::optional<std::size_t> find_touched_page(std::span<std::byte> pages);

}  // namespace exactops::verify
