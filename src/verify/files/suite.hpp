// Writes a sweep as files, for a device on another machine (docs/suites.md).
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/files/case_directory.hpp"
#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

struct WrittenSuite {
  // The cases' ids, which are also the names of their directories.
  std::vector<std::string> ids;
  std::vector<std::string> warnings;
};

// Writes the contiguous cases, a directory each.
WrittenSuite write_suite(const std::filesystem::path& directory, const SignaturePtr& signature,
                         const SweepOptions& options, const CaseFormat& format);

CaseOrigin origin_of(const CaseSpec& spec, const Options& options);

}  // namespace exactops::verify
