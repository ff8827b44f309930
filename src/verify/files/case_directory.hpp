// The files that gen writes for one case.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <exactops/verify/generate.hpp>

#include "verify/files/case_format.hpp"
#include "verify/files/case_json.hpp"

namespace exactops::verify {

inline constexpr const char* manifest_name = "case.manifest.json";
// This file is in a suite's directory for as long as gen has not finished writing the suite.
inline constexpr const char* unfinished_name = "suite.unfinished";

// The path of a name that case.json or suite.json gives. Throws if it leads out of the directory.
std::filesystem::path path_within(const std::filesystem::path& directory, const std::string& name);

// Each gives nothing if the directory has no such file.
std::optional<CaseJson> read_case_json(const std::filesystem::path& directory);
std::optional<Manifest> read_manifest(const std::filesystem::path& directory);
std::optional<std::vector<std::string>> read_suite_json(const std::filesystem::path& directory);

// What decided a case's values.
struct CaseOrigin {
  Float64Rule float64;
  std::uint64_t seed;
  Data data;
  // Empty, unless the case is one of a sweep.
  std::string id{};
};

// Returns all of case.json except the files' names.
CaseJson describe_case(const Signature& signature, const Case& made, const CaseOrigin& origin);

// Throws if writing such a case would lose a file of the user's, or leave an old output beside it.
void require_room_for_case(const std::filesystem::path& directory, std::size_t inputs,
                           bool has_prefill, const CaseFormat& format);

// Returns the description with the files' names added.
CaseJson write_case(const std::filesystem::path& directory, CaseJson description, const Case& made,
                    const Tensor* prefill, const CaseFormat& format);

}  // namespace exactops::verify
