// The command line as typed, and what it means.
#pragma once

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
  std::optional<std::string> offset;
  std::optional<std::string> sections;
  std::optional<std::string> backend;
  std::string threads = "0";
  std::optional<std::string> float64;
  std::string accept = "exact";
  std::vector<std::string> allow;
  std::optional<std::string> seed;
  std::optional<std::string> data;
  std::string format = "npy";
  std::optional<std::string> guard;
  std::optional<std::string> junit;
  std::vector<std::string> ids;
  std::optional<std::string> effort;
  std::vector<std::string> ranks;
  std::optional<std::string> multiple_of;
  std::vector<std::string> operands;
  std::optional<std::string> max_elements;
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

// Returns the one of `choices` that the flag's value names.
std::string_view choice_of(std::string_view flag, std::string_view value,
                           const std::vector<std::string_view>& choices);

}  // namespace exactops::cli
