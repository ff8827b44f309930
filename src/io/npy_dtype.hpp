// The `descr` of a .npy header: NumPy's spelling of a dtype.
#pragma once

#include <optional>
#include <string_view>

#include "io/formats.hpp"

namespace exactops::io {

std::string_view descr_of(DType dtype);

// Nothing for a dtype that we lack, or a descr that may stand for several.
std::optional<DType> dtype_of_descr(std::string_view text);

// Sets the dtype and byte order, and applies the suffix, to a tensor whose shape is set.
void apply_descr(Stored& stored, std::string_view text, std::optional<std::string_view> suffix);

}  // namespace exactops::io
