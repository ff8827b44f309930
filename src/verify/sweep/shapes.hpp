// The shapes that a sweep tries. They assume nothing of a kernel's tiles, and so lie on both sides
// of every likely boundary.
#pragma once

#include <cstdint>
#include <vector>

#include <exactops/shape.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::verify {

// 0 to 9, then below, at and above each power of two up to `largest`.
std::vector<std::int64_t> boundary_sizes(std::int64_t largest);

// Those up to 2^16, with primes and with multiples of numbers of cores.
std::vector<std::int64_t> vector_sizes();

// Rank 0, empty tensors, and ranks 2 to 8.
std::vector<Shape> tensor_shapes();

// Pairs of different shapes, in every pattern of broadcast up to rank 4 and in some up to rank 8.
std::vector<std::vector<Shape>> broadcast_shapes();

std::vector<Shape> eye_shapes(std::int64_t offset);

// The gather's input shapes. Their rows end around the bounds of `sections`, too.
std::vector<Shape> gather_shapes(const Sections& sections);

// For rows of this length: a real model's, if there is one, and unequal ones that cover less and
// more than the row.
std::vector<Sections> sections_for(std::int64_t columns);

}  // namespace exactops::verify
