// The faulty kernels on which the sweep is scored.
#pragma once

#include <string>
#include <vector>

#include "kernels.hpp"

namespace exactops::testing {

struct Mutant {
  // "inv float32 skips-the-partial-tile"
  [[nodiscard]] std::string name() const;
  [[nodiscard]] verify::SweepOptions options(std::uint64_t seed) const;
  // Its bugs are in the build.
  [[nodiscard]] verify::SweepReport sweep(const verify::SweepOptions& options) const;
  // Runs one case at a time, and stops at the first that fails.
  [[nodiscard]] bool fails(const verify::SweepOptions& options) const;

  verify::Operation operation;
  std::vector<DType> dtypes;
  Build build;
  // The causes that a sweep should blame. For many a bug there is none.
  Names causes;
  // What the bug also does on some shapes, as a store with a wrong step may leave the output. A
  // sweep is right to name these, and the score counts them apart.
  Names consequences{};
  std::string layout = "contiguous";
};

const std::vector<Mutant>& all_mutants();

}  // namespace exactops::testing
