// Writes a sweep as files, for a device on another machine (docs/suites.md).
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/files/case_format.hpp"
#include "verify/run/kernel_runner.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {

struct WrittenSuite {
  // The cases' ids, which are also the names of their directories.
  std::vector<std::string> ids;
  std::vector<std::string> warnings;
};

// Writes the contiguous cases, a directory each.
WrittenSuite write_suite(const std::filesystem::path& directory, const SignaturePtr& signature,
                         const SweepOptions& options, const CaseFormat& format);

// Calls the kernel on one case of a sweep, and writes that case with the outputs that the kernel
// gave, if any. It replaces an earlier case in the directory, and that case's outputs.
void write_case_with_outputs(const std::filesystem::path& directory, const SignaturePtr& signature,
                             const std::string& id, const Kernel& kernel,
                             const SweepOptions& options);

}  // namespace exactops::verify
