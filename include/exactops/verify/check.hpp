// Compares a kernel's output with the rules, and explains a difference (docs/checking.md).
#pragma once

#include <cstdint>
#include <optional>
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
  // What the output held before the kernel ran, which makes `unwritten` certain.
  std::optional<ConstView> prefill{};
  // Leaves out the search for causes, the text, the JSON and the page.
  bool verdict_only = false;
  // As the command's --allow.
  std::vector<std::string> allow{};
  // `expected` may be a wider float than `actual`. It is rounded once, to nearest even.
  bool round_expected = false;
};

struct CheckOptions {
  // As the command's --accept and --allow. By default the tolerance is `rounding` for a reference
  // with a signature, and otherwise `exact`.
  std::string accept{};
  std::vector<std::string> allow{};
  Options options{};
  Progress progress{};
  // As in CompareOptions.
  std::optional<ConstView> prefill{};
  bool verdict_only = false;
};

// One element that differs. Values are bits, with a complex number's real part the lower one.
struct Mismatch {
  Shape index;
  // In row-major order.
  std::int64_t position = 0;
  // For the gather, the three planes'.
  std::vector<std::uint64_t> inputs;
  std::uint64_t expected = 0;
  std::uint64_t actual = 0;
  // Under `rounding`: the reference's result, and how far from it a kernel may be before
  // it rounds. For a complex number they are those of the part with the larger error.
  std::optional<double> unrounded{};
  std::optional<double> bound{};
};

// The mismatches that the tolerance does not accept.
struct Rejected {
  std::int64_t count = 0;
  std::optional<Mismatch> first;
  std::optional<Mismatch> worst;
  // Where they lie, if that is no chance.
  std::string pattern;
};

struct Report {
  bool passed = false;
  std::int64_t elements = 0;
  // Those that fail `exact` (under `bits`, that fail `bits`), whatever the verdict.
  std::int64_t mismatches = 0;
  // Over finite pairs, a complex part at a time.
  std::uint64_t max_ulp = 0;
  // Causes that together explain every wrong element, and other sets that do as well.
  std::vector<std::string> causes;
  std::vector<std::vector<std::string>> alternatives;
  std::vector<std::string> warnings;
  // The whole report, as the command prints it.
  std::string text;
  std::string json;
  std::optional<Mismatch> first{};
  std::optional<Mismatch> worst{};
  Rejected rejected{};
  // Under `rounding`, over all outputs: the largest error as a share of its bound, the
  // median bound in ULP, and the elements whose bound accepts nearly anything.
  std::optional<double> margin{};
  std::optional<double> resolution{};
  std::int64_t untested = 0;
  // Of an operator with several outputs, the one that the figures above are about: the first that
  // failed. The text and the JSON have all of them.
  std::string output{};
  // The report with pictures, as one HTML page that needs no other file. It is empty for each of a
  // sweep's failures, since the sweep has one page for them all.
  std::string html{};
};

// `inputs` are the operator's, in order. eye has none, and eye_diagonal may have one: the output's
// contents beforehand. Bad arguments throw Error; a wrong output does not.
EXACTOPS_API Report check(const Operation& operation, const std::vector<ConstView>& inputs,
                          const ConstView& actual, const CheckOptions& options = {});

EXACTOPS_API Report compare(const ConstView& expected, const ConstView& actual,
                            const CompareOptions& options = {});

}  // namespace exactops::verify
