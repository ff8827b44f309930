// How a case's tensors are stored.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <exactops/dtype.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::verify {

struct CaseFormat {
  // Refuses a dtype that the format lacks, and a guard that is too long.
  void require_fit(const std::vector<DType>& dtypes) const;

  std::string extension = "npy";
  // The guard bytes that follow the prefill. If there are any, the prefill is a raw file whatever
  // the extension, since no other format allows bytes after its tensor.
  std::int64_t guard = 0;
  Progress progress{};
};

}  // namespace exactops::verify
