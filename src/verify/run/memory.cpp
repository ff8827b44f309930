#include "verify/run/memory.hpp"

#include <algorithm>
#include <vector>

#ifdef _WIN32
#include <cstdlib>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "core/text.hpp"
#include "verify/base/wipe.hpp"

namespace exactops::verify {

Block allocate_on_heap(std::size_t bytes, ByteRange elements) {
  std::size_t space = bytes + buffer_alignment;
  auto* const whole = new std::byte[space];
  void* start = whole;
  return {static_cast<std::byte*>(std::align(buffer_alignment, bytes, start, space)),
          [whole, elements](std::byte* aligned) {
            wipe(aligned + elements.begin, elements.size());
            delete[] whole;
          }};
}

void refuse_address_space(std::uint64_t bytes) {
  refuse(ErrorCode::argument,
         "sweep: a case needs {} MiB more address space, which this process cannot get. Raise its "
         "limit (ulimit -v), lower max_elements, or leave out the layout far, whose rows lie "
         "gigabytes apart. effort=deep adds far to the layouts padded and strided",
         bytes >> 20);
}

#ifdef _WIN32

std::size_t page_size() { return 4096; }

Block map_pages(std::size_t bytes, bool /*is_shared*/) {
  std::size_t space = bytes + page_size();
  void* start = std::calloc(space, 1);
  if (start == nullptr) refuse_address_space(bytes);
  const std::shared_ptr<void> owner(start, std::free);
  return {owner, static_cast<std::byte*>(std::align(page_size(), bytes, start, space))};
}

#else

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

Block map_pages(std::size_t bytes, bool is_shared) {
  void* const start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
           (is_shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) refuse_address_space(bytes);
  return {static_cast<std::byte*>(start), [bytes](std::byte* pages) { munmap(pages, bytes); }};
}

#endif

#ifdef __linux__

bool arm_fence(std::span<std::byte> pages) {
  // A huge page would bring the fence in along with the tensor beside it.
  madvise(pages.data(), pages.size(), MADV_NOHUGEPAGE);
  // The first frees shared pages, and the second frees private ones.
  madvise(pages.data(), pages.size(), MADV_REMOVE);
  madvise(pages.data(), pages.size(), MADV_DONTNEED);
  // Some sandboxes say that every page is in memory.
  return !find_touched_page(pages);
}

std::optional<std::size_t> find_touched_page(std::span<std::byte> pages) {
  std::vector<unsigned char> states(pages.size() / page_size());
  if (mincore(pages.data(), pages.size(), states.data()) != 0) return 0;
  const auto touched =
      std::find_if(states.begin(), states.end(), [](unsigned char state) { return state & 1; });
  if (touched == states.end()) return std::nullopt;
  return static_cast<std::size_t>(touched - states.begin()) * page_size();
}

#else

bool arm_fence(std::span<std::byte> /*pages*/) { return false; }

std::optional<std::size_t> find_touched_page(std::span<std::byte> /*pages*/) {
  return std::nullopt;
}

#endif

}  // namespace exactops::verify
