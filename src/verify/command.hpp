// All that the command asks of the library. tools/cli includes no other private header, which
// tools/check_layers.py enforces. Paths are UTF-8, and bad input throws Error.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>
#include <exactops/verify/sweep.hpp>

#include "core/parse.hpp"                // IWYU pragma: export
#include "core/text.hpp"                 // IWYU pragma: export
#include "verify/files/case_format.hpp"  // IWYU pragma: export
#include "verify/files/report_file.hpp"  // IWYU pragma: export
#include "verify/files/verdict.hpp"      // IWYU pragma: export
#include "verify/selftest.hpp"           // IWYU pragma: export

namespace exactops::verify::command {

// ---- Operators

std::string operator_names();
bool is_operator(std::string_view name);

// An operator's name, with --sections and --offset.
struct NamedOperator {
  std::string name;
  std::optional<std::string> sections;
  std::optional<std::int64_t> offset;
};

// ---- run, check, compare and show

struct FileCall {
  NamedOperator op;
  std::vector<std::string> inputs;
  // The output's dtype and shape, for an operator whose inputs do not decide them.
  std::vector<DType> dtypes;
  std::vector<Shape> shapes;
};

struct CheckRequest {
  // The kernel's output. For a directory it may be empty, which means the usual names.
  std::string actual;
  std::optional<std::string> prefill;
  CheckOptions options;
};

void run(const FileCall& call, const std::string& output, const Options& options,
         const Progress& progress);
Verdict check(const FileCall& call, const CheckRequest& request);
Verdict check_directory(const std::string& directory, const CheckRequest& request);
// With `round_expected`, the actual output's file must say its dtype.
Verdict compare(const std::string& expected, bool round_expected, const CheckRequest& request);
std::string show(const std::string& file, const Progress& progress);

// ---- gen. Each returns the lines to print.

struct Destination {
  std::string directory;
  CaseFormat format;
  // A suite always has one, and so does a case with a guard.
  bool has_prefill = false;
};

std::string gen_case(const NamedOperator& op, const std::vector<DType>& dtypes,
                     const std::vector<Shape>& shapes, const GenerateOptions& options,
                     const Destination& destination);
// `op` may be empty, since the id names the operator.
std::string gen_case_of_id(const std::string& op, const std::string& id, const Options& options,
                           const Destination& destination);
// Each of `dtype_flags` is the text of one --dtype, whose meaning depends on the operator.
std::string gen_suite(const NamedOperator& op, const std::vector<std::string>& dtype_flags,
                      SweepOptions options, const Destination& destination);

// ---- The process

// The version and the backends.
std::string info(bool as_json);

// A signal handler may call this. No file can be written afterwards.
void remove_temporary_files();
// Replaces each control character with `?`.
std::string one_line(std::string_view text);

}  // namespace exactops::verify::command
