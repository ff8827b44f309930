// What `show` prints.
#pragma once

#include <string>
#include <vector>

#include <exactops/tensor.hpp>

#include "io/formats.hpp"

namespace exactops::verify {

// The tensor's type and its values, or those of its corners if it is large.
std::string table_of(const Tensor& tensor);

// The types and names in a file that holds several tensors.
std::string listing_of(const std::vector<io::Listed>& tensors);

}  // namespace exactops::verify
