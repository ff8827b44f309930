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
  std::int64_t i = 0;
  // In pairs, since a processor stores twice in the time that a turn of the loop takes.
  for (; i + 1 < count; i += 2) {
    put(i);
    put(i + 1);
  }
  if (i < count) put(i);
}

}  // namespace exactops
