// The command line as typed, and what it means.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/verify/check.hpp>

#include "io/input_file.hpp"
#include "verify/files/directory_check.hpp"
#include "verify/operators/model.hpp"

namespace exactops::cli {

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
  std::string seed = "0";
  std::optional<std::string> data;
  std::string format = "npy";
  std::optional<std::string> guard;
  std::optional<std::string> junit;
  // check's --prefill names a file, and gen's asks for one.
  std::optional<std::string> prefill_file;
  bool prefill = false;
  bool suite = false;
  bool json = false;
};

verify::Operation operation_of(const Arguments& arguments);
Options options_of(const Arguments& arguments);
std::vector<DType> dtypes_of(const Arguments& arguments);
std::vector<Shape> shapes_of(const Arguments& arguments);

// Returns the one of `choices` that the flag's value names.
std::string_view choice_of(std::string_view flag, std::string_view value,
                           const std::vector<std::string_view>& choices);

// The operator and input files of `run` or `check`. Making one refuses all that the headers show to
// be wrong, before any data is read.
class Call {
 public:
  // An eye takes from `fallback` what its flags leave out.
  explicit Call(const Arguments& arguments, const std::optional<TensorType>& fallback = {});

  std::vector<ConstView> read_inputs(const verify::Progress& progress);

  verify::ModelPtr model;
  Options options;
  TensorType result;

 private:
  std::vector<io::InputFile> files_;
  std::vector<Tensor> tensors_;
};

// Prints the file's warning, if it has one.
io::InputFile open_input(const std::string& file);

// Returns the exit status.
int print_verdict(const verify::Verdict& verdict, bool json);

}  // namespace exactops::cli
