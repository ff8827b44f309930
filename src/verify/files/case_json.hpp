// The text of case.json, of a case's manifest, and of suite.json (docs/suites.md).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/options.hpp>

#include "core/tensor_type.hpp"
#include "verify/cases/case_spec.hpp"
#include "verify/files/manifest.hpp"

namespace exactops::verify {

struct TensorFile {
  TensorType type;
  std::string name{};
  // The bytes that follow the tensor in the file.
  std::int64_t guard = 0;
  // Null until it has been made or read.
  WipedTensor tensor{};
};

struct CaseJson {
  struct Output {
    TensorFile golden;
    std::optional<TensorFile> prefill{};
    // The tensor of a Bound, and the tolerance for which it was made.
    std::optional<TensorFile> bound{};
    std::string bound_tolerance{};
    // For floats that are written in place: true for each element that the reference leaves alone.
    std::optional<TensorFile> untouched{};
  };

  // All files but the prefills, in the order of the manifest's checksums.
  std::vector<TensorFile*> checksummed_files();
  [[nodiscard]] std::vector<std::string> file_names() const;
  // The name of one of an output's files, without its extension: "golden", or "golden_NAME" for a
  // signature with dimensions.
  [[nodiscard]] std::string stem(std::string_view role, std::size_t output) const;

  // What the files record of the case. Once read, a user's signature has no function.
  CaseSpec spec;
  // Empty, unless the case is one of a sweep.
  std::string id{};
  Float64Rule float64 = Float64Rule::ieee;
  // What check applies, unless it is given another tolerance.
  std::string accept = "exact";
  std::vector<TensorFile> inputs{};
  std::vector<Output> outputs{};
};

std::string to_text(const CaseJson& description);
// Throws unless the description is complete, and its types are those of its operator.
CaseJson parse_case_json(std::string_view text);

std::string to_text(const Manifest& manifest);
Manifest parse_manifest(std::string_view text);

// A suite is the names of its cases' directories.
std::string suite_text(const std::vector<std::string>& directories);
std::vector<std::string> parse_suite_json(std::string_view text);

}  // namespace exactops::verify
