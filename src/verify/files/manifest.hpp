// What gen knew when it wrote a case, by which check notices files that do not belong to it.
// case.json cannot hold this, since release 0.1.0 refuses any key that it does not know.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <exactops/tensor.hpp>

namespace exactops::verify {

struct Manifest {
  // True if the file has not been written since gen found it in the case's directory.
  [[nodiscard]] bool is_from_earlier_run(const std::filesystem::path& file) const;

  // Of each input, and then of the golden output.
  std::vector<std::string> checksums;
  // The modification times of the files that gen found, and that could be a kernel's output. They
  // are only ever compared for equality, so the clock of the machine that runs the kernel plays no
  // part.
  std::vector<std::int64_t> earlier_times;
};

// Of the elements' bits, so it is the same in every file format and on every platform.
std::string checksum_of(const Tensor& tensor);

// For Manifest::earlier_times: those of the files that could hold an output of `output_bytes`,
// apart from gen's `own`.
std::vector<std::int64_t> times_of_possible_outputs(const std::filesystem::path& directory,
                                                    const std::vector<std::string>& own,
                                                    std::int64_t output_bytes);

// Gives the manifest's own file one of the earlier times. If it no longer has that time later, then
// a copy has reset the directory's times, and a stale output cannot be recognised.
void date_as_earlier(const std::filesystem::path& manifest_file, const Manifest& manifest);

}  // namespace exactops::verify
