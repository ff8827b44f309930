#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace exactops::io {

// Replaces each byte sequence that is not UTF-8 with U+FFFD. A file's name can hold such bytes.
inline std::string as_valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace))
      .get<std::string>();
}

}  // namespace exactops::io
