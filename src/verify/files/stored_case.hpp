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

struct CheckedOutput {
  Result result;
  bool is_read = false;
  bool has_guard = false;
};

class StoredCase {
 public:
  // Throws if the files are damaged, or are not those of one case.
  StoredCase(std::filesystem::path directory, CaseJson description, CheckOptions options);

  // As far as the files tell it.
  [[nodiscard]] const CaseSpec& spec() const { return spec_; }

  // `actual` is empty for the usual names. A missing or stale output fails. So does an unreadable
  // one if there is an `examiner`, which means that the case is one of many; otherwise that throws.
  [[nodiscard]] CheckedOutput check(const std::filesystem::path& actual,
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
