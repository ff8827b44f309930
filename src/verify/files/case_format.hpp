// How a case's tensors are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <exactops/dtype.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::verify {

struct CaseFormat {
  // Refuses a dtype that the format lacks, and a guard that is too long.
  void require_fit(const std::vector<DType>& dtypes) const;

  // How many guard bytes follow the prefill. If there are any, the prefill is a raw file whatever
  // the extension, since no other format allows bytes after its tensor.
  [[nodiscard]] std::int64_t guard_bytes() const {
    return guard.value_or(extension == "bin" ? default_raw_guard : 0);
  }

  static constexpr std::int64_t default_raw_guard = 256;

  std::string extension = "npy";
  std::optional<std::int64_t> guard{};
  // Whether to remove an actual.* that would lie beside a new case. Otherwise that is refused.
  bool overwrite = false;
  Progress progress{};
};

}  // namespace exactops::verify
