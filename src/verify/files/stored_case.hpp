// One case's directory, read back, and the check of the output that a kernel left there.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "verify/files/case_directory.hpp"
#include "verify/files/output_files.hpp"
#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

class StoredCase {
 public:
  // Throws if the files are damaged, or are not those of one case.
  StoredCase(std::filesystem::path directory, CaseJson description, CheckOptions options);

  // The parts of the sweep's description of this case that the files record.
  [[nodiscard]] const CaseSpec& spec() const { return spec_; }
  [[nodiscard]] bool has_guard() const {
    return description_.prefill && description_.prefill->guard != 0;
  }

  // An empty `actual` means the usual names. A missing or stale output fails the case. An
  // unreadable one throws, except in a suite, which passes an `examiner`; there it fails the case
  // too.
  [[nodiscard]] Result check(const std::filesystem::path& actual,
                             const Examiner& examiner = {}) const;

 private:
  [[nodiscard]] io::InputFile open(const std::string& name, const TensorType& type,
                                   std::int64_t guard = 0) const;
  void require_golden_of_inputs() const;
  void require_checksums() const;
  void require_matching_id();
  void require_not_own(const std::filesystem::path& output) const;
  [[nodiscard]] std::filesystem::path find_output() const;

  std::filesystem::path directory_;
  CaseJson description_;
  std::optional<Manifest> manifest_;
  CheckOptions options_;
  std::vector<Tensor> inputs_;
  std::optional<Tensor> golden_;
  CaseSpec spec_;
};

}  // namespace exactops::verify
