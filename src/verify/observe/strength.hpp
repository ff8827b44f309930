// Decides whether a check could have failed. One that could not have is no pass.
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/observe/observation.hpp"

namespace exactops::verify {

struct CaseLog;

// Tries three useless kernels on each output: one that writes nothing, one that writes only zeros,
// and one that writes only NaN. For each entry of `dtypes`, some case must fail each of them.
class Strength {
 public:
  // A case that failed needs no such proof, and is passed over.
  void add(const Observation& seen, const std::vector<Comparison>& comparisons,
           const CheckOptions& options);

  // A phrase on a useless kernel that every case of these dtypes would have passed, or on an output
  // that is mostly untested, or nothing.
  [[nodiscard]] std::string weakness(const std::string& dtypes) const;

 private:
  struct Tried {
    bool has_elements = false;
    std::bitset<3> has_failed;
    // Under `rounding`: the cases, and the sum of their shares of untested elements. Each
    // case counts alike, so that one large case does not decide.
    double bounded_cases = 0;
    double untested_cases = 0;
  };

  static void try_useless_kernels(const Comparison& comparison, const CheckOptions& options,
                                  Tried& tried);

  // By the dtypes, and then by the output's name.
  std::map<std::string, std::map<std::string, Tried>> tried_;
};

// Why a log without failures is still no pass.
struct NoPass {
  std::string reason;
  // If the kernel declined too much: the options that describe the cases that it took.
  std::optional<SweepOptions> taken{};
};

// `sweep` is null unless the cases come from a sweep.
std::optional<NoPass> find_no_pass(const CaseLog& log, const SweepOptions* sweep);

}  // namespace exactops::verify
