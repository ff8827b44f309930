// The shapes that a sweep tries. They assume nothing of a kernel's tiles, and so lie on both sides
// of every likely boundary.
#pragma once

#include <cstdint>
#include <vector>

#include <exactops/shape.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::verify {

// Each shape as an entry of its own, which all of an operator's inputs have.
std::vector<std::vector<Shape>> each_alone(const std::vector<Shape>& shapes);

// Vectors, and tensors of rank 0 to 8. With `broadcasts`, also pairs of different shapes, in every
// pattern of broadcast up to rank 4 and in some up to rank 8.
std::vector<std::vector<Shape>> elementwise_shapes(bool broadcasts);

std::vector<Shape> eye_shapes(std::int64_t offset);

// The gather's input shapes. Their rows end around the bounds of `sections`, too.
std::vector<Shape> gather_shapes(const Sections& sections);

// For rows of this length: a real model's, if there is one, and unequal ones that cover less and
// more than the row.
std::vector<Sections> sections_for(std::int64_t columns);

}  // namespace exactops::verify
