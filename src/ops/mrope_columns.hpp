// The gather for an input whose columns are runs in memory, as Transformers has them. Only the
// chosen plane of each column is read.
#pragma once

#include <exactops/semantics/interleaved_mrope.hpp>

#include "loop/context.hpp"
#include "loop/nest.hpp"

namespace exactops {

// The Block's columns are the gather's, and operands 1 to 3 are the planes.
void gather_block_by_columns(const Block& block, const Sections& sections, Microkernel copy);

// The same for an output whose rows are runs in memory. A piece of the columns at a time is
// gathered into a buffer of most_buffered_bytes, which it must fit, and transposed from there.
void gather_block_and_transpose(const Block& block, std::int64_t element_size,
                                const Sections& sections, Microkernel copy);

// The nest's dimension 0 is the columns, and operands 1 to 3 are the planes. It is used up.
void gather_by_columns(Nest& nest, const Sections& sections, const Context& context);

}  // namespace exactops
