// The output shapes that a sweep tries (docs/cases.md). They assume nothing of a kernel's tiles,
// and so lie on both sides of every likely boundary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <exactops/shape.hpp>
#include <exactops/verify/operation.hpp>

#include "verify/base/random.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {

// One shape, or several that broadcast together.
using ShapeEntry = std::vector<Shape>;

Shape broadcast_of(const ShapeEntry& entry);

// Numbers that follow from the shapes and `salt` alone. All that varies between cases is drawn from
// these, so no case depends on which other cases there are.
Random random_for(const ShapeEntry& entry, std::uint64_t salt);

// ---- For one operator

// Each entry is an output's shape, or two shapes that broadcast to it. If there are none, the
// caller must give shapes.
std::vector<ShapeEntry> shapes_worth_trying(const Signature& signature);

// The operator with each of the attributes that suit this output, the most important first.
// Attributes that the caller gave are not varied.
std::vector<SignaturePtr> attributes_worth_trying(const Signature& signature, const Shape& output);

// ---- For every operator. One that does not broadcast takes the shape that an entry broadcasts to.

// Pseudo-random shapes, for the holes that a written list has. Each has one of `ranks`.
std::vector<ShapeEntry> drawn_shapes(const std::vector<std::size_t>& ranks);

// More of them, which only in-place cases have.
std::vector<ShapeEntry> in_place_shapes(const std::vector<std::size_t>& ranks);

// Shapes that are a little larger than `least` on its axes, the smallest first.
std::vector<ShapeEntry> shapes_beyond(const Shape& least);

// A few shapes that show the most between them, the most important first.
std::vector<ShapeEntry> smoke_shapes();

// Each tensor gets each layout on these.
std::vector<ShapeEntry> layout_shapes();

// Each layout gets this too, so that a kernel has to go round its loops in every one.
ShapeEntry large_layout_shape();

// Each tensor gets every order of its axes on these.
std::vector<ShapeEntry> axis_order_shapes();
// An axis of size 1 in each place.
std::vector<ShapeEntry> unit_axis_shapes();

// Shapes with a few rows to put far apart.
std::vector<ShapeEntry> far_row_shapes();

// Tall and wide shapes of over 2^24 elements, which take more than 65,535 blocks of 256.
std::vector<ShapeEntry> many_block_shapes();

// A dense and a broadcast entry of over 2^31 elements.
std::vector<ShapeEntry> wide_offset_shapes();

}  // namespace exactops::verify
