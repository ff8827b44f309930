// What gen knew when it wrote a case. With it, check notices files that do not belong to the case.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <exactops/tensor.hpp>

namespace exactops::verify {

struct Manifest {
  // True if gen found `file` in the case's directory, and it has not changed since.
  [[nodiscard]] bool is_stale(const std::filesystem::path& directory,
                              const std::filesystem::path& file) const;
  // True if the file's modification time is one of `earlier_times`.
  [[nodiscard]] bool has_earlier_time(const std::filesystem::path& file) const;

  // One for each of CaseJson::checksummed_files.
  std::vector<std::string> checksums;
  // For each file that gen found and that could be a kernel's output, a checksum of its name and
  // its bytes.
  std::vector<std::string> earlier_outputs;
  // Format version 1 has those files' modification times instead, in nanoseconds.
  std::vector<std::int64_t> earlier_times;
};

// The checksum covers the elements' bits, so it is the same in every format and on every platform.
std::string checksum_of(const Tensor& tensor);

// Returns Manifest::earlier_outputs for outputs that have from `least_bytes` to `most_bytes`, with
// any guard. The files that are named in `left_out` are not read.
std::vector<std::string> checksums_of_possible_outputs(const std::filesystem::path& directory,
                                                       const std::vector<std::string>& left_out,
                                                       std::int64_t least_bytes,
                                                       std::int64_t most_bytes);

}  // namespace exactops::verify
