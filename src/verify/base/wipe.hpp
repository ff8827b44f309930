#pragma once

#include <cstddef>
#include <cstring>
#include <memory>

namespace exactops::verify {

// What freed memory is filled with. Repeated, it is a huge finite number in every float type. So it
// also spoils a sum that starts from uninitialised memory, and does not pass for an expected NaN.
inline constexpr unsigned char poison_byte = 0x7B;

// Overwrites memory that is about to be freed. If it still held expected results, a kernel that
// returns an uninitialised tensor could be given that memory, and pass.
inline void wipe(void* memory, std::size_t bytes) {
  // A compiler would drop a plain memset of memory that is freed next.
  static void* (*const volatile fill)(void*, int, std::size_t) = std::memset;
  if (bytes != 0) fill(memory, poison_byte, bytes);
}

struct WipeAndDelete {
  std::size_t bytes = 0;
  void operator()(std::byte* memory) const {
    wipe(memory, bytes);
    delete[] memory;
  }
};

// Bytes that start uninitialised, and are wiped before they are freed.
using WipedBytes = std::unique_ptr<std::byte[], WipeAndDelete>;

inline WipedBytes make_wiped_bytes(std::size_t bytes) { return {new std::byte[bytes], {bytes}}; }

}  // namespace exactops::verify
