#include "verify/generate/edges.hpp"

#include <algorithm>
#include <array>

namespace exactops::verify {
namespace {

std::vector<Bits> float_edges(const FloatFormat& format) {
  const Bits one = format.power_of_two(0);
  const Bits half_bit = format.hidden_bit() / 2;
  // Its square is the first to overflow.
  const Bits root = format.power_of_two(format.max_exponent() / 2 + 1);
  // Its reciprocal is the smallest normal.
  const Bits last_invertible = format.power_of_two(format.bias - 1);
  std::vector<Bits> edges;
  for (const Bits size :
       {Bits{0}, format.quiet_nan(), format.infinity, Bits{1}, format.largest(),
        format.hidden_bit(), last_invertible, format.hidden_bit() - 1, one, last_invertible + 1,
        // The reciprocals of these are the largest power of two, the first overflow, and finite.
        half_bit, half_bit / 2, half_bit / 2 + 1, format.power_of_two(format.max_exponent()), root,
        root - 1, one - 1, one + 1, one | half_bit, format.power_of_two(-1), format.power_of_two(1),
        format.nan(1)}) {
    edges.insert(edges.end(), {size, format.with_sign_of(size, format.sign_bit)});
  }
  return edges;
}

std::vector<Bits> integer_edges(const ElementType& type) {
  if (type.dtype == DType::boolean) return {0, 1};
  const Bits top = type.part_mask / 2;
  std::vector<Bits> edges{0, top + 1, top};
  // Where a narrower integer, a float's precision or a square ends.
  for (const int exponent : {0, type.part_bits / 2, 8, 11, 16, 24, 32, 53}) {
    if (exponent >= type.part_bits - 1) continue;
    for (const Bits size : {Bits{1} << exponent, (Bits{1} << exponent) + 1}) {
      if (std::find(edges.begin(), edges.end(), size) != edges.end()) continue;
      edges.insert(edges.end(), {size, (0 - size) & type.part_mask});
    }
  }
  edges.push_back(top + 2);
  return edges;
}

std::vector<Bits> make_edges(const ElementType& type) {
  if (!type.is_float()) return integer_edges(type);
  std::vector<Bits> edges = float_edges(type.format);
  for (std::size_t i = 0; type.parts == 2 && i < edges.size(); ++i) {
    const Bits other = i % 4 == 0 ? edges[i] : i % 4 == 1 ? 0 : type.one();
    edges[i] = i % 3 == 1 ? other | edges[i] << type.part_bits : edges[i] | other << type.part_bits;
  }
  return edges;
}

}  // namespace

const std::vector<Bits>& edges_of(DType dtype) {
  static const auto table = [] {
    std::array<std::vector<Bits>, dtype_count> lists;
    for (const DTypeInfo& each : detail::dtype_table) {
      lists[index_of(each.dtype)] = make_edges(ElementType(each.dtype));
    }
    return lists;
  }();
  return table[index_of(dtype)];
}

}  // namespace exactops::verify
