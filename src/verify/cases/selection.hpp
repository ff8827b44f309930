// The sweep's options that choose cases, parsed and checked.
#pragma once

#include <set>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/cases/domain.hpp"

namespace exactops::verify {

struct Selection {
  // Refuses a bad value. The signature must outlive the selection.
  Selection(const Signature& signature, const SweepOptions& options);

  // Far rows are padded rows. A kernel that was given no such layout may rightly assume dense ones.
  [[nodiscard]] bool takes_row_pitch() const {
    return layouts.contains(Layout::padded) || layouts.contains(Layout::strided);
  }
  // The entry of `dtypes` with the fewest bytes.
  [[nodiscard]] const std::vector<DType>& narrowest_dtypes() const;

  Domain domain;
  Effort effort;
  // False for a reference with allowed causes, which would need float64 copies of such a case.
  bool takes_2_to_31_elements;
  // Each entry is one dtype, or one for each input.
  std::vector<std::vector<DType>> dtypes;
  std::set<Layout> layouts;
  // The layouts that the caller named, and not just through `all`. Each must select a case.
  std::set<Layout> named_layouts;
};

// The cases of `options.ids`. Refuses an id that contradicts an option which is not at its default.
std::vector<CaseSpec> cases_of_ids(const SignaturePtr& signature, const SweepOptions& options,
                                   const Selection& selection);

}  // namespace exactops::verify
