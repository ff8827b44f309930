// Holds a kernel's output to the rules, and explains a difference (docs/checking.md).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <exactops/export.hpp>
#include <exactops/options.hpp>
#include <exactops/verify/operation.hpp>
#include <exactops/view.hpp>

namespace exactops::verify {

struct CompareOptions {
  // As the command's --accept.
  std::string accept = "exact";
  int threads = 1;
  Progress progress{};
};

struct CheckOptions {
  // As the command's --accept and --allow.
  std::string accept = "exact";
  std::vector<std::string> allow{};
  Options options{};
  Progress progress{};
};

struct Report {
  bool passed = false;
  std::int64_t elements = 0;
  // Those that fail `exact` (under `bits`, that fail `bits`), whatever the verdict.
  std::int64_t mismatches = 0;
  // Over finite pairs, a complex part at a time.
  std::uint64_t max_ulp = 0;
  // The smallest set of causes that reproduces the whole output, and other sets that do as well.
  std::vector<std::string> causes;
  std::vector<std::vector<std::string>> alternatives;
  std::vector<std::string> warnings;
  // The whole report, as the command prints it.
  std::string text;
  std::string json;
};

// `inputs` are the operator's, in order. eye has none, and eye_diagonal may have one: the output's
// contents beforehand. Bad arguments throw Error; a wrong output does not.
EXACTOPS_API Report check(const Operation& operation, const std::vector<ConstView>& inputs,
                          const ConstView& actual, const CheckOptions& options = {});

EXACTOPS_API Report compare(const ConstView& expected, const ConstView& actual,
                            const CompareOptions& options = {});

}  // namespace exactops::verify
