// What users write after a file's `@`: a tensor's name, a dtype, and a shape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats.hpp"

namespace exactops::io {

struct Choice {
  std::size_t index;
  // DTYPE or DTYPE:SHAPE, where one follows the name.
  std::optional<std::string_view> type_suffix;
};

// The tensor that NAME or NAME@TYPE means. A file's only tensor needs no name.
Choice choose_tensor(const std::vector<std::string>& names, std::optional<std::string_view> suffix);

// The first few, for a message.
std::string some_names(const std::vector<std::string>& names);

// Applies DTYPE or DTYPE:SHAPE to a tensor of `stored.type.shape`, whose header calls its dtype
// `label`. Where `element_size` is not known, only the data's size can contradict the suffix.
void apply_type_suffix(Stored& stored, std::string_view suffix, std::string_view label,
                       std::optional<std::int64_t> element_size);

}  // namespace exactops::io
