// A sweep as files, for a device on another machine (docs/suites.md).
#pragma once

#include <cstdint>
#include <filesystem>

#include <exactops/verify/sweep.hpp>

#include "verify/files/case_directory.hpp"
#include "verify/operators/model.hpp"

namespace exactops::verify {

// Writes the contiguous cases, a directory each, and returns how many there are.
std::int64_t write_suite(const std::filesystem::path& directory, const ModelPtr& model,
                         const SweepOptions& options, const CaseFormat& format);

}  // namespace exactops::verify
