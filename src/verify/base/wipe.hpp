#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>

#ifdef __GLIBC__
#include <malloc.h>
#endif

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

// For the calls of a user's code, which frees memory where we cannot wipe it. While one exists,
// glibc overwrites each block as it is allocated and as it is freed. With another C library it does
// nothing.
class PoisonedHeap {
 public:
  PoisonedHeap() {
    ++holders_;
    fill_freed_blocks_with(poison_byte ^ 0xFF);
  }
  ~PoisonedHeap() {
    if (--holders_ == 0) fill_freed_blocks_with(0);
  }
  PoisonedHeap(const PoisonedHeap&) = delete;
  PoisonedHeap& operator=(const PoisonedHeap&) = delete;

 private:
  // New blocks get the byte's complement. 0 ends both.
  static void fill_freed_blocks_with([[maybe_unused]] int byte) {
#ifdef M_PERTURB
    mallopt(M_PERTURB, byte);
#endif
  }

  // Sweeps may run on several threads, and the setting is the whole process's.
  static inline std::atomic<int> holders_ = 0;
};

}  // namespace exactops::verify
