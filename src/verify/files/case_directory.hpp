// The directories that gen writes: one case, or a suite of directories that hold one each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <exactops/verify/generate.hpp>

#include "verify/files/case_json.hpp"

namespace exactops::verify {

inline constexpr std::int64_t most_guard_bytes = 1 << 30;

// The path of a name that one of the directory's own files gives. Refuses one that leads out of it.
std::filesystem::path path_within(const std::filesystem::path& directory, const std::string& name);

// Each gives nothing if the directory has no such file.
std::optional<CaseJson> read_case_json(const std::filesystem::path& directory);
std::optional<std::vector<std::string>> read_suite_json(const std::filesystem::path& directory);

struct CaseFormat {
  // Refuses a dtype that the format lacks, and a guard that is too long.
  void require_fit(const std::vector<DType>& dtypes) const;

  std::string extension = "npy";
  // If there is one, the prefill is raw whatever the extension, since no other format has room.
  std::int64_t guard = 0;
  Progress progress{};
};

// What an earlier gen left in a directory.
class EarlierFiles {
 public:
  // Refuses a directory whose case.json or suite.json does not tell.
  explicit EarlierFiles(std::filesystem::path directory);

  // Removes what gen wrote, apart from these names.
  void remove_all_but(const std::vector<std::string>& kept) const;

 private:
  std::filesystem::path directory_;
  std::vector<std::string> files_;
  std::vector<std::string> cases_;
};

// `description` has its operation, rule, seed, data and id, and comes back with the rest.
CaseJson write_case(const std::filesystem::path& directory, CaseJson description, const Case& made,
                    const Tensor* prefill, const CaseFormat& format);

}  // namespace exactops::verify
