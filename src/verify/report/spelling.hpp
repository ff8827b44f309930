// Options as the reader of a report would type them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace exactops::verify {

enum class Caller : std::uint8_t { command, cpp, python };

// .timeout = 60 or timeout=60
inline std::string spell_value(Caller caller, std::string_view name, std::string_view value) {
  return caller == Caller::cpp ? fmt::format(".{} = {}", name, value)
                               : fmt::format("{}={}", name, value);
}

// --accept ulp:1, .accept = "ulp:1" or accept="ulp:1"
inline std::string spell_option(Caller caller, std::string_view name, std::string_view value) {
  if (caller == Caller::command) return fmt::format("--{} {}", name, value);
  return spell_value(caller, name, fmt::format(R"("{}")", value));
}

// --allow a,b, .allow = {"a", "b"} or allow=["a", "b"]
inline std::string spell_list(Caller caller, std::string_view name,
                              const std::vector<std::string>& values) {
  if (caller == Caller::command) {
    return spell_option(caller, name, join(values, std::identity(), ","));
  }
  const std::string items = join(values, [](const std::string& each) { return '"' + each + '"'; });
  return caller == Caller::cpp ? fmt::format(".{} = {{{}}}", name, items)
                               : fmt::format("{}=[{}]", name, items);
}

}  // namespace exactops::verify
