// Bytes beside a tensor's elements, which a kernel must leave alone.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <exactops/view.hpp>

#include "verify/faults/cause.hpp"

namespace exactops::verify {

// Something that a kernel did outside its outputs' elements.
struct Damage {
  const Cause* cause;
  std::string detail;
};

// The bytes vary, and each `tensor` number has its own, so that neither a constant nor what a
// kernel makes of its inputs' guards can pass for them. None is 0, 1 or FF. `position` is where
// the bytes lie in their buffer.
void fill_guard(std::span<std::byte> bytes, std::size_t tensor, std::size_t position = 0);

// A stretch of changed bytes, which may have unchanged ones among them.
struct Changes {
  void add(std::int64_t position) {
    if (count++ == 0) first = position;
    last = position;
  }

  std::int64_t count = 0;
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// Positions before a tensor count back from its lowest byte, those between its elements count from
// that byte on, and those after it count from its end.
struct StrayWrites {
  [[nodiscard]] std::optional<Damage> damage(std::string_view tensor) const;

  Changes before;
  Changes between;
  Changes after;
};

}  // namespace exactops::verify
