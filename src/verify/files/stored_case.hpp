// One case's directory, read back, and the check of the outputs that a kernel left there.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "verify/cases/case_spec.hpp"
#include "verify/files/case_directory.hpp"
#include "verify/files/output_files.hpp"

namespace exactops::verify {

struct CheckedOutput {
  Observation seen;
  // Null if an output could not be read.
  std::unique_ptr<OutputFiles> files{};
  // They are valid as long as `files` and the case are.
  std::vector<Comparison> comparisons{};
  // The last output's file.
  std::filesystem::path file{};
};

class StoredCase {
 public:
  // Throws if the files are damaged, or are not those of one case.
  StoredCase(std::filesystem::path directory, CaseJson description, CheckOptions options);

  [[nodiscard]] bool has_guard() const;

  // `actual` is empty for the usual names. A missing or stale output fails. So does an unreadable
  // one if the case `is_one_of_many`; otherwise that throws.
  [[nodiscard]] CheckedOutput check(const std::string& id, const std::filesystem::path& actual,
                                    bool is_one_of_many) const;

 private:
  [[nodiscard]] io::InputFile open(const TensorFile& file) const;
  [[nodiscard]] std::vector<ConstView> inputs() const;
  void give_goldens_to_signature();
  void require_golden_of_inputs() const;
  void require_checksums();
  void require_matching_id();
  [[nodiscard]] std::filesystem::path find_output(std::size_t k) const;
  [[nodiscard]] std::string why_unusable(std::size_t k, const std::filesystem::path& path) const;

  std::filesystem::path directory_;
  CaseJson description_;
  std::optional<Manifest> manifest_;
  CheckOptions options_;
};

}  // namespace exactops::verify
