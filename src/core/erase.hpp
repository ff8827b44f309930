#pragma once

#include <vector>

namespace exactops {

// As std::erase_if, but with one call of the predicate in its code. The standard library's has
// eight, which is slow to compile where a large predicate is inlined for every dtype.
template <class T, class Predicate>
void erase_where(std::vector<T>& items, Predicate is_erased) {
  auto kept = items.begin();
  for (const T& item : items) {
    if (!is_erased(item)) *kept++ = item;
  }
  items.erase(kept, items.end());
}

}  // namespace exactops
