// The values on the command line, and their conversion to the library's types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "verify/command.hpp"

namespace exactops::cli {

namespace library = verify::command;

struct Arguments {
  std::string op;
  std::vector<std::string> inputs;
  std::string output;
  std::string expected;
  std::string actual;
  std::vector<std::string> dtypes;
  std::vector<std::string> shapes;
  std::optional<std::int64_t> offset;
  std::optional<std::string> sections;
  std::optional<std::string> backend;
  int threads = 0;
  std::optional<std::string> float64;
  std::string accept;
  std::vector<std::string> allow;
  std::uint64_t seed = 0;
  std::string data = "hard";
  std::string format = "npy";
  std::optional<std::int64_t> guard;
  std::optional<std::string> junit;
  std::optional<std::string> html;
  std::vector<std::string> ids;
  std::string effort = "standard";
  std::vector<int> ranks;
  std::int64_t multiple_of = 1;
  std::vector<std::string> operands;
  std::optional<std::int64_t> max_elements;
  // check's --prefill names a file, and gen's asks for one.
  std::optional<std::string> prefill_file;
  bool prefill = false;
  bool round_expected = false;
  bool suite = false;
  bool overwrite = false;
  bool json = false;
};

library::NamedOperator operator_of(const Arguments& arguments);
library::FileCall call_of(const Arguments& arguments);
Options options_of(const Arguments& arguments);
std::vector<DType> dtypes_of(const Arguments& arguments);
std::vector<Shape> shapes_of(const Arguments& arguments);

// The items of a flag that may be repeated, and may hold a list with commas.
std::vector<std::string> items_of(const std::vector<std::string>& lists);

}  // namespace exactops::cli
