#include "verify/generate/indices.hpp"

#include <unordered_set>
#include <utility>
#include <vector>

#include "verify/base/element.hpp"

namespace exactops::verify {

void fill_indices(Tensor& tensor, std::int64_t below, Repeats repeats, Random& random) {
  const auto count = static_cast<std::size_t>(tensor.element_count());
  if (count == 0) return;
  const auto limit = static_cast<Bits>(below);
  std::vector<Bits> indices;
  std::unordered_set<Bits> taken;
  const auto add = [&](Bits index) {
    if (repeats != Repeats::none && indices.size() < count) indices.push_back(index);
    if (repeats == Repeats::none && indices.size() < count && taken.insert(index).second)
      indices.push_back(index);
  };
  // A very short tensor would otherwise never hold an index from the middle.
  if (count <= 2 && random.below(2) == 0) add(random.next() % limit);
  const bool starts_at_end = random.below(2) == 0;
  add(starts_at_end ? limit - 1 : 0);
  add(starts_at_end ? 0 : limit - 1);
  add(random.next() % limit);
  if (repeats != Repeats::none) add(random.pick(indices));
  while (indices.size() < count)
    add(repeats == Repeats::many ? indices[random.below(3)] : random.next() % limit);

  const ElementType type(tensor.dtype());
  for (std::size_t i = count; i-- > 0;) {
    std::swap(indices[i], indices[random.below(i + 1)]);
    type.store(tensor.data(), static_cast<std::int64_t>(i), indices[i]);
  }
}

void place_sentinel(Tensor& tensor, std::int64_t sentinel, bool is_everywhere, Random& random) {
  const auto count = static_cast<std::size_t>(tensor.element_count());
  if (count == 0) return;
  const std::size_t certain = random.below(count);
  const std::size_t spared = (certain + 1) % count;
  const ElementType type(tensor.dtype());
  for (std::size_t i = 0; i < count; ++i) {
    if (is_everywhere || i == certain || (i != spared && random.below(4) == 0))
      type.store(tensor.data(), static_cast<std::int64_t>(i), static_cast<Bits>(sentinel));
  }
}

}  // namespace exactops::verify
