// The text of case.json, of a case's manifest, and of suite.json (docs/suites.md).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/verify/generate.hpp>

#include "core/tensor_type.hpp"
#include "verify/files/manifest.hpp"
#include "verify/operators/signature.hpp"

namespace exactops::verify {

struct CaseJson {
  struct Prefill {
    std::string file;
    // The bytes that follow the tensor in the file.
    std::int64_t guard = 0;
  };

  // Every file that it names.
  [[nodiscard]] std::vector<std::string> files() const;
  [[nodiscard]] TensorType input_type(std::size_t k) const;

  // One of the library's operators, unless there is a `reference`.
  Operation operation;
  std::optional<GoldenOrigin> reference{};
  Float64Rule float64 = Float64Rule::ieee;
  // The inputs'. For eye, which has none, the output's.
  std::vector<DType> dtypes{};
  std::vector<Shape> shapes{};
  std::vector<std::string> inputs{};
  std::string golden{};
  TensorType result{};
  std::uint64_t seed = 0;
  Data data = Data::hard;
  std::optional<Prefill> prefill{};
  // Empty, unless the case is one of a sweep.
  std::string id{};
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
