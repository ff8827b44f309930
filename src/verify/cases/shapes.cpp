#include "verify/cases/shapes.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/sizes.hpp"

namespace exactops::verify {
namespace {

constexpr std::int64_t largest_boundary = 1 << 16;

// Digit `axis` of `pattern`, in base 3, says which operand has size 1 there: none, a or b.
ShapeEntry broadcast_pair(const Shape& result, int pattern, bool drops_leading_ones) {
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
  sizes.insert(sizes.end(), {11,   13,   19,   23,    37,    47,    97,     193,    389,   769,
                             1543, 3079, 6151, 12289, 24593, 49157, 100003, 300007, 20,    24,
                             40,   48,   96,   192,   1000,  1536,  2560,   10000,  24576, 40960});
  std::sort(sizes.begin(), sizes.end());
  return sizes;
}

std::vector<ShapeEntry> broadcast_shapes() {
  std::vector<ShapeEntry> pairs;
  const auto add = [&](const Shape& result, int pattern) {
    const bool drops_leading_ones = random_for({result}, magnitude(pattern)).below(3) != 0;
    pairs.push_back(broadcast_pair(result, pattern, drops_leading_ones));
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
  // Three axes that cannot be merged, each in turn longer than any tile or block of threads.
  for (const Shape& result : {Shape{1031, 2, 5}, Shape{2, 1031, 5}, Shape{2, 3, 1031}}) {
    for (int pattern = 1; pattern < 27; ++pattern) {
      const int middle = pattern / 3 % 3;
      if (middle != pattern % 3 && middle != pattern / 9) add(result, pattern);
    }
  }
  // A scalar, a row and a column, each at every boundary and on either side.
  for (const std::int64_t size : boundary_sizes(largest_boundary)) {
    // Between 2^13 and 2^16 no index type ends, so one size for each power of two is enough.
    if (size == 1 || (size > 10000 && size < 60000 && size % 4 != 1)) continue;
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
                             {{1031}, {257, 1031}},
                             // A wrong alignment of the shapes stays within a square's bounds.
                             {{96, 96}, {96}},
                             // A weight, a scale for each token, and a rotary embedding's table.
                             {{1, 1, 4096}, {4096}},
                             {{8, 1, 3584}, {3584}},
                             {{1, 37, 2560}, {1, 37, 1}},
                             {{4, 32, 1, 128}, {4, 1, 1, 128}},
                             {{1, 8, 45, 128}, {1, 1, 45, 128}},
                             // A gate for each sequence, and a mask for each one's keys.
                             {{2, 259, 72}, {2, 1, 72}},
                             {{2, 3, 67, 67}, {2, 1, 1, 67}},
                             // A factor for each channel, and then for each image's channels.
                             {{3, 67, 7, 7}, {1, 67, 1, 1}},
                             {{2, 259, 5, 5}, {2, 259, 1, 1}}});
  return pairs;
}

std::vector<ShapeEntry> each_alone(const std::vector<Shape>& shapes) {
  std::vector<ShapeEntry> entries;
  entries.reserve(shapes.size());
  for (const Shape& shape : shapes) entries.push_back({shape});
  return entries;
}

// From 2^octave to just below twice that.
std::int64_t draw_in_octave(int octave, Random& random) {
  return (std::int64_t{1} << octave) + random.between(0, (1 << octave) - 1);
}

// About 2^octaves elements, which are shared at random among the axes that are not 1.
Shape draw_shape(std::size_t rank, int octaves, Random& random) {
  std::vector<std::size_t> long_axes;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (random.below(4) != 0) long_axes.push_back(axis);
  }
  if (long_axes.empty() && rank != 0) long_axes.push_back(random.below(rank));
  std::vector<std::int64_t> sizes(rank, 1);
  std::int64_t room = draw_in_octave(octaves, random);
  while (!long_axes.empty() && room > 1) {
    const auto axis = long_axes.begin() + random.between(0, static_cast<int>(long_axes.size()) - 1);
    // Each later axis needs an octave too.
    const int spare = 64 - std::countl_zero(magnitude(room)) - static_cast<int>(long_axes.size());
    const std::int64_t size =
        long_axes.size() == 1 ? room
                              : draw_in_octave(random.between(1, std::max(spare - 1, 1)), random);
    sizes[*axis] = size;
    room /= size;
    long_axes.erase(axis);
  }
  // Fast paths are often for aligned rows only, and few drawn sizes are aligned.
  if (rank != 0 && sizes.back() > 16 && random.below(4) == 0) sizes.back() &= ~std::int64_t{15};
  return sizes;
}

ShapeEntry draw_broadcast(const Shape& result, Random& random) {
  int pattern = 0;
  for (std::size_t axis = 0; axis < result.size(); ++axis) {
    pattern = 3 * pattern + random.between(0, 2);
  }
  return broadcast_pair(result, pattern, random.below(2) == 0);
}

// Vectors, and tensors of rank 0 to 8. With `broadcasts`, also pairs of different shapes, in every
// pattern of broadcast up to rank 4 and in some up to rank 8.
std::vector<ShapeEntry> elementwise_shapes(bool broadcasts) {
  std::vector<Shape> shapes;
  for (const std::int64_t size : vector_sizes()) shapes.push_back({size});
  for (const Shape& shape : matrix_shapes()) shapes.push_back(shape);
  shapes.insert(shapes.end(), {{},
                               // This gives each of 64 cores several large tiles.
                               {1097, 1093},
                               // Decode steps of language models, and then prefill steps.
                               {1, 4096},
                               {1, 1, 5120},
                               {8, 1, 3584},
                               {2, 14336},
                               {4, 32, 1, 128},
                               {1, 37, 2560},
                               {1, 8, 45, 128}});
  std::vector<ShapeEntry> entries = each_alone(shapes);
  if (!broadcasts) return entries;
  for (ShapeEntry& pair : broadcast_shapes()) entries.push_back(std::move(pair));
  return entries;
}

std::vector<ShapeEntry> eye_shapes() {
  std::vector<Shape> shapes = matrix_shapes();
  for (const std::int64_t size : boundary_sizes(largest_boundary)) {
    if (size <= 513) shapes.push_back({size, size});
    if (size <= 257) shapes.insert(shapes.end(), {{size, size + 5}, {size + 5, size}});
    shapes.insert(shapes.end(), {{size % 3 + 1, size}, {size, size % 3 + 1}});
  }
  shapes.insert(shapes.end(), {{1031, 1033},
                               {2069, 2053},
                               // Attention masks of a decode step and of a prefill step.
                               {8, 1, 1, 777},
                               {2, 1, 333, 333}});
  return each_alone(shapes);
}

// Their rows end around the bounds of `sections`, too.
std::vector<ShapeEntry> gather_shapes(const Sections& sections) {
  std::vector<Shape> shapes;
  for (const std::int64_t size : boundary_sizes(largest_boundary)) {
    shapes.push_back({size > 1 << 12 ? 2 : 3, size});
    shapes.push_back({size, size <= 1025 ? 64 : size % 2 + 4});
    if (size <= 129) shapes.push_back({size, 32});
  }
  shapes.insert(shapes.end(),
                {{1, 3},
                 {37, 48},
                 {11, 96},
                 {97, 37},
                 {40, 128},
                 {13, 1543},
                 {1031, 1033},
                 {2, 0, 64},
                 {2, 5, 64},
                 {3, 67, 32},
                 {2, 3, 5, 23},
                 {2, 2, 3, 2, 13},
                 {2, 2, 3, 2, 2, 3, 11},
                 // Decode steps, with a token for each sequence, and then prefill steps.
                 {1, 1, 64},
                 {2, 1, 32},
                 {8, 1, 64},
                 {96, 1, 128},
                 {1, 777, 64},
                 {2, 1543, 32},
                 {4099, 64},
                 {8209, 96}});
  for (const std::int64_t section : {sections[1], sections[2]}) {
    if (section == 0 || section > largest_boundary) continue;
    for (std::int64_t beyond = -2; beyond <= 4; ++beyond)
      shapes.push_back({5, 3 * section + beyond});
  }
  return each_alone(shapes);
}

// For rows of this length: a real model's, if there is one, and unequal ones that cover less and
// more than the row.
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

}  // namespace

Shape broadcast_of(const ShapeEntry& entry) {
  std::vector<std::int64_t> sizes;
  for (const Shape& shape : entry) {
    if (shape.size() > sizes.size()) sizes.insert(sizes.begin(), shape.size() - sizes.size(), 1);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != 1) sizes[sizes.size() - shape.size() + axis] = shape[axis];
    }
  }
  return sizes;
}

Random random_for(const ShapeEntry& entry, std::uint64_t salt) {
  std::uint64_t hash = salt;
  for (const Shape& shape : entry) {
    hash = Random(hash, shape.size()).next();
    for (const std::int64_t size : shape) hash = Random(hash, magnitude(size)).next();
  }
  return {hash, 0};
}

std::vector<ShapeEntry> shapes_worth_trying(const Signature& signature) {
  if (signature.is_elementwise) return elementwise_shapes(signature.broadcasts);
  if (signature.attribute == Attribute::offset) return eye_shapes();
  if (signature.attribute == Attribute::sections)
    return gather_shapes(signature.operation.sections);
  return {};
}

std::vector<SignaturePtr> attributes_worth_trying(const Signature& signature, const Shape& output) {
  // Three zeros mean that the caller gave no sections.
  if (signature.attribute != Attribute::sections || signature.operation.sections != Sections{})
    return {signature.shared_from_this()};
  std::vector<SignaturePtr> all;
  for (const Sections& sections : sections_for(output.back()))
    all.push_back(signature_of({signature.operation.op, sections}));
  return all;
}

std::vector<ShapeEntry> drawn_shapes(const std::vector<std::size_t>& ranks) {
  std::vector<ShapeEntry> entries;
  for (std::uint64_t i = 0; i < 200; ++i) {
    Random random(0, i);
    const std::size_t rank = random.pick(ranks);
    const Shape shape = draw_shape(rank, random.between(3, 14), random);
    entries.push_back(i % 2 == 0 ? ShapeEntry{shape} : draw_broadcast(shape, random));
  }
  // Large shapes are too costly to draw blindly. Each octave of widths gets one with many rows.
  for (int octave = 1; octave <= 11; ++octave) {
    Random random(1, magnitude(octave));
    const std::int64_t width = draw_in_octave(octave, random) | 1;
    const Shape shape{(std::int64_t{1} << 18) / width + 1, width};
    entries.push_back(octave % 4 == 1 ? broadcast_pair(shape, octave == 5 ? 6 : 2, true)
                                      : ShapeEntry{shape});
  }
  return entries;
}

std::vector<ShapeEntry> in_place_shapes(const std::vector<std::size_t>& ranks) {
  std::vector<ShapeEntry> entries;
  for (std::uint64_t i = 0; i < 24; ++i) {
    Random random(2, i);
    const std::size_t rank = random.pick(ranks);
    const Shape shape = draw_shape(rank, random.between(9, 15), random);
    entries.push_back(i % 4 != 0 || rank == 0 ? ShapeEntry{shape}
                                              : ShapeEntry{shape, {shape.back()}});
  }
  return entries;
}

std::vector<ShapeEntry> shapes_beyond(const Shape& least) {
  std::vector<ShapeEntry> entries;
  for (Shape shape : {Shape{1, 1}, Shape{2, 3}, Shape{2, 3, 2}, Shape{17, 4}, Shape{4, 17},
                      Shape{17, 41}, Shape{41, 17}}) {
    for (std::size_t back = 1; back <= least.size(); ++back) {
      shape[shape.size() - back] += least[least.size() - back] - 1;
    }
    entries.push_back({shape});
  }
  return entries;
}

std::vector<ShapeEntry> smoke_shapes() {
  return {
      // Ragged rows and several tiles, on axes of different sizes.
      {{3, 5, 17, 19}},
      {{37, 1, 191}},
      // The least work, and tails of the greatest length.
      {{1}},
      {{0, 3}},
      {{}},
      {{127}},
      // Whole tiles on every core, and then more than 16 bits of elements and of tiles.
      {{40, 2048}},
      {{1097, 1093}},
      // A row, a column and a scalar on either side, and the ranks beyond the usual ones.
      {{96, 96}, {96}},
      {{130, 1}, {130, 33}},
      {{3, 1031}, {}},
      {{1}, {575}},
      {{2, 1, 3, 1, 5, 4}, {3, 1, 2, 1, 4}},
      {{8, 1, 64}},
      // Many rows, and many columns.
      {{2731, 97}},
      {{3, 65599}},
      {{65599, 3}, {3}},
      {{5, 1, 67}, {5, 47, 1}},
      {{7}},
      {{4, 8, 32}, {4, 1, 32}},
      {{2, 2, 3, 2, 2, 3, 2, 5}},
      {{1031, 257}, {1031, 1}},
      {{64, 64}},
      {{4097}, {1}},
      {{33}, {5, 33}},
      {{2, 16, 14, 14}, {1, 16, 1, 1}},
  };
}

std::vector<ShapeEntry> layout_shapes() {
  return {{{1, 37}}, {{37, 1}}, {{5, 1, 7}}, {{1, 6, 1, 9}}, {{4, 5, 1}, {1, 5, 1}}};
}

ShapeEntry large_layout_shape() { return {{1543, 101}}; }

std::vector<ShapeEntry> axis_order_shapes() {
  return {{{4, 5}}, {{4, 5, 7}}, {{2, 4, 5, 7}}, {{2, 4, 5, 7}, {4, 1, 1}}};
}

std::vector<ShapeEntry> unit_axis_shapes() {
  return {{{1, 24}},      {{23, 1}},      {{5, 1, 24}},   {{1, 5, 24}},   {{5, 7, 1}},
          {{3, 1, 5, 8}}, {{3, 5, 1, 8}}, {{3, 1, 1, 8}}, {{3, 5, 1, 1}}, {{3, 5, 8}, {3, 1, 8}}};
}

std::vector<ShapeEntry> far_row_shapes() {
  return {{{3, 67}}, {{5, 1031}}, {{3, 5, 64}}, {{5, 130}, {130}}};
}

std::vector<ShapeEntry> many_block_shapes() {
  constexpr std::int64_t longest = (1 << 24) + 259;
  constexpr std::int64_t many = (1 << 18) + 3;
  return {{{4099, 4101}}, {{longest, 2}}, {{2, longest}},     {{65539, 2, 129}},
          {{many, 67}},   {{67, many}},   {{many, 67}, {67}}, {{67, 1}, {67, many}}};
}

std::vector<ShapeEntry> wide_offset_shapes() {
  const Shape shape{32771, 65539};
  return {{shape}, {shape, {shape.back()}}};
}

}  // namespace exactops::verify
