// A strided fill in plain code, for work so small that a call into a backend would dominate it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace exactops {

// Copies `word` to `count` places, `step` bytes apart.
template <class Word>
void fill_strided(std::byte* to, std::int64_t count, std::int64_t step, Word word) {
  const auto put = [&](std::int64_t i) { std::memcpy(to + i * step, &word, sizeof(Word)); };
  // Unrolled, since a processor stores twice in the time that a turn of the loop takes.
  if (count % 2 != 0) put(0);
  std::int64_t i = count % 2;
  if ((count & 2) != 0) {
    put(i++);
    put(i++);
  }
  for (; i < count; i += 4) {
    for (std::int64_t k = 0; k < 4; ++k) put(i + k);
  }
}

}  // namespace exactops
