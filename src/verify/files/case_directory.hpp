// The files that gen writes for one case.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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

// Names each of the case's files as gen does.
void name_files(CaseJson& description, const std::string& extension);

// Throws if writing the case would lose a file of the user's, or leave an old output beside it.
void require_room_for_case(const std::filesystem::path& directory, const CaseJson& description,
                           const CaseFormat& format);

// Each of the description's files must have its tensor.
void write_case(const std::filesystem::path& directory, CaseJson description,
                const CaseFormat& format);

}  // namespace exactops::verify
