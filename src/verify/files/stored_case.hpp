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
  Observation seen;
  // Null if the output could not be read.
  std::unique_ptr<OutputFiles> files{};
  // They are valid as long as `files` and the case are.
  std::vector<Comparison> comparisons{};
};

class StoredCase {
 public:
  // Throws if the files are damaged, or are not those of one case.
  StoredCase(std::filesystem::path directory, CaseJson description, CheckOptions options);

  // The parts of the sweep's description of this case that the files record.
  [[nodiscard]] const CaseSpec& spec() const { return spec_; }
  [[nodiscard]] bool has_guard() const {
    return description_.prefill && description_.prefill->guard != 0;
  }

  // `actual` is empty for the usual names. A missing or stale output fails. So does an unreadable
  // one if the case `is_one_of_many`; otherwise that throws.
  [[nodiscard]] CheckedOutput check(const std::string& id, const std::filesystem::path& actual,
                                    bool is_one_of_many) const;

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
