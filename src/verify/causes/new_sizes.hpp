// Cases of sizes that the kernel has not met, for the experiments on state that outlives a call.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {

class NewSizes {
 public:
  NewSizes(KernelCaller& caller, const Observation& failed)
      : caller_(caller), elements_(failed.elements) {}

  // A factor by which the failed case becomes a size that no call has had.
  std::int64_t next_factor() {
    do {
      factor_ += 2;
    } while (caller_.has_called_with(elements_ * factor_));
    return factor_;
  }

  // The case with its first long dimension multiplied. Cases that had as many elements as each
  // other still do.
  [[nodiscard]] std::optional<CaseSpec> scaled(const CaseSpec& spec, std::int64_t factor) const {
    std::vector<std::int64_t> sizes;
    for (const Dimension& dimension : spec.dimensions()) sizes.push_back(dimension.size);
    const auto first_long = std::ranges::find_if(sizes, [](std::int64_t size) { return size > 1; });
    if (first_long == sizes.end()) return std::nullopt;
    *first_long *= factor;
    return caller_.resized(spec, sizes);
  }

 private:
  KernelCaller& caller_;
  std::int64_t elements_;
  std::int64_t factor_ = 1;
};

}  // namespace exactops::verify
