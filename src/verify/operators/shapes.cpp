#include "verify/operators/shapes.hpp"

#include <algorithm>
#include <array>

#include "core/sizes.hpp"

namespace exactops::verify {
namespace {

constexpr std::int64_t largest_boundary = 1 << 16;

// Digit `axis` of `pattern`, in base 3, says which operand has size 1 there: none, a or b.
std::vector<Shape> broadcast_pair(const Shape& result, int pattern, bool drops_leading_ones) {
  std::array<std::vector<std::int64_t>, 2> sizes;
  for (const std::int64_t size : result) {
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      const bool is_one = static_cast<std::size_t>(pattern % 3) == k + 1;
      if (!is_one || !drops_leading_ones || !sizes[k].empty())
        sizes[k].push_back(is_one ? 1 : size);
    }
    pattern /= 3;
  }
  return {sizes[0], sizes[1]};
}

std::vector<Shape> matrix_shapes() {
  return {{0, 3},
          {3, 0},
          {2, 0, 4},
          {1, 1},
          {1, 37},
          {37, 1},
          {2, 3},
          {3, 2},
          {5, 7},
          {7, 5},
          {8, 8},
          {16, 32},
          {31, 33},
          {33, 31},
          {64, 64},
          {96, 96},
          {65, 129},
          {129, 65},
          {3, 4099},
          {4099, 3},
          {2, 65537},
          {65537, 2},
          {257, 255},
          {2, 3, 5},
          {7, 16, 9},
          {4, 1, 33},
          {67, 5, 4},
          {2, 3, 4, 5},
          {3, 5, 17, 19},
          {2, 3, 2, 3, 5},
          {3, 2, 1, 2, 5, 7},
          {2, 3, 2, 2, 3, 2, 9},
          {2, 2, 3, 2, 2, 3, 2, 5}};
}

// 0 to 9, then below, at and above each power of two up to `largest`.
std::vector<std::int64_t> boundary_sizes(std::int64_t largest) {
  std::vector<std::int64_t> sizes{0, 1, 2, 3, 4, 5, 6};
  for (std::int64_t power = 8; power <= largest; power *= 2) {
    sizes.insert(sizes.end(), {power - 1, power, power + 1});
  }
  return sizes;
}

std::vector<std::int64_t> vector_sizes() {
  std::vector<std::int64_t> sizes = boundary_sizes(largest_boundary);
  // The last gives each of 64 cores several large tiles.
  sizes.insert(sizes.end(),
               {11,   13,   19,    23,    37,    47,     97,     193,   389,    769, 1543,
                3079, 6151, 12289, 24593, 49157, 100003, 300007, 20,    24,     40,  48,
                96,   192,  1000,  1536,  2560,  10000,  24576,  40960, 1200007});
  std::sort(sizes.begin(), sizes.end());
  return sizes;
}

std::vector<std::vector<Shape>> broadcast_shapes() {
  std::vector<std::vector<Shape>> pairs;
  const auto add = [&](const Shape& result, int pattern) {
    pairs.push_back(broadcast_pair(result, pattern, pairs.size() % 3 != 0));
  };
  // Where the sizes are equal, a wrong axis gives a wrong result and not a crash.
  for (const Shape& result :
       {Shape{4, 4}, Shape{5, 7}, Shape{96, 96}, Shape{33, 130}, Shape{130, 33}, Shape{3, 4099},
        Shape{4099, 3}, Shape{3, 5, 7}, Shape{8, 8, 8}, Shape{5, 19, 70}, Shape{2, 3, 5, 19}}) {
    int patterns = 1;
    for (std::size_t axis = 0; axis < result.size(); ++axis) patterns *= 3;
    for (int pattern = 1; pattern < patterns; ++pattern) add(result, pattern);
  }
  for (const Shape& result : {Shape{2, 3, 2, 3, 5}, Shape{3, 2, 3, 2, 5, 4},
                              Shape{2, 3, 2, 2, 3, 2, 9}, Shape{2, 2, 3, 2, 2, 3, 2, 5}}) {
    // In base 3, 820 is 1010101: no two neighbouring axes can be merged.
    for (const int pattern : {820, 2 * 820, 3 * 820, 6 * 820, 5 * 820, 7 * 820})
      add(result, pattern);
  }
  // A scalar, a row and a column, each at every boundary and on either side.
  for (const std::int64_t size : boundary_sizes(largest_boundary)) {
    if (size == 1) continue;
    const int side = size % 3 == 0 ? 1 : 2;
    add({size}, 1);
    add({size}, 2);
    add({size > 1 << 12 ? 2 : 3, size}, side);
    add({size > 1 << 12 ? 2 : 3, size}, 3 * (3 - side));
    if (size % 2 == 1 && size > 8) add({size, 2}, size % 4 == 1 ? 3 * side : 3 - side);
  }
  pairs.insert(pairs.end(), {{{1}, {}},
                             {{}, {1, 1}},
                             {{1, 0}, {3, 1}},
                             {{4, 1}, {4, 8}},
                             {{4, 1, 1}, {1, 33}},
                             {{2, 16, 14, 14}, {1, 16, 1, 1}},
                             {{2048, 1}, {64}},
                             {{300007}, {}},
                             {{1031}, {257, 1031}}});
  return pairs;
}

}  // namespace

std::vector<std::vector<Shape>> each_alone(const std::vector<Shape>& shapes) {
  std::vector<std::vector<Shape>> entries;
  entries.reserve(shapes.size());
  for (const Shape& shape : shapes) entries.push_back({shape});
  return entries;
}

std::vector<std::vector<Shape>> elementwise_shapes(bool broadcasts) {
  std::vector<std::vector<Shape>> entries;
  for (const std::int64_t size : vector_sizes()) entries.push_back({Shape{size}});
  for (const Shape& shape : matrix_shapes()) entries.push_back({shape});
  entries.push_back({Shape{}});
  if (!broadcasts) return entries;
  for (std::vector<Shape>& pair : broadcast_shapes()) entries.push_back(std::move(pair));
  return entries;
}

std::vector<Shape> eye_shapes(std::int64_t offset) {
  std::vector<Shape> shapes = matrix_shapes();
  for (const std::int64_t size : boundary_sizes(largest_boundary)) {
    if (size <= 513) shapes.push_back({size, size});
    if (size <= 257) shapes.insert(shapes.end(), {{size, size + 5}, {size + 5, size}});
    shapes.insert(shapes.end(), {{size % 3 + 1, size}, {size, size % 3 + 1}});
  }
  shapes.push_back({1031, 1033});
  // Matrices in which a far diagonal lies too.
  if (offset != 0 && magnitude(offset) <= largest_boundary) {
    for (const std::int64_t beyond : {0, 1, 3, 40}) {
      const std::int64_t size = std::abs(offset) + beyond;
      shapes.push_back(offset > 0 ? Shape{17, size} : Shape{size, 17});
    }
  }
  return shapes;
}

std::vector<Shape> gather_shapes(const Sections& sections) {
  std::vector<Shape> shapes;
  for (const std::int64_t size : boundary_sizes(largest_boundary)) {
    shapes.push_back({3, size > 1 << 12 ? 2 : 3, size});
    shapes.push_back({3, size, size <= 1025 ? 64 : size % 2 + 4});
    if (size <= 129) shapes.push_back({3, size, 32});
  }
  shapes.insert(shapes.end(), {{3, 1, 3},
                               {3, 1, 64},
                               {3, 37, 48},
                               {3, 11, 96},
                               {3, 97, 37},
                               {3, 40, 128},
                               {3, 13, 1543},
                               {3, 4099, 64},
                               {3, 2, 0, 64},
                               {3, 2, 5, 64},
                               {3, 3, 67, 32},
                               {3, 2, 3, 5, 23},
                               {3, 2, 2, 3, 2, 13},
                               {3, 2, 2, 3, 2, 2, 3, 11}});
  for (const std::int64_t section : {sections[1], sections[2]}) {
    if (section == 0 || section > largest_boundary) continue;
    for (std::int64_t beyond = -2; beyond <= 4; ++beyond)
      shapes.push_back({3, 5, 3 * section + beyond});
  }
  return shapes;
}

std::vector<Sections> sections_for(std::int64_t columns) {
  const std::int64_t third = columns / 3;
  std::vector<Sections> all{{third + 1, third / 2 + 1, third / 4},
                            {third + 2, third / 3, third * 2 / 3 + 1},
                            {2, third + 3, third / 2},
                            {0, 0, 2 * third + 1},
                            {1, third + 1, 0}};
  // Qwen3-VL's and Qwen3.5's.
  if (columns == 64) all.insert(all.begin(), {24, 20, 20});
  if (columns == 32) all.insert(all.begin(), {11, 11, 10});
  return all;
}

}  // namespace exactops::verify
