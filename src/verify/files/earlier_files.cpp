#include "verify/files/earlier_files.hpp"

#include <algorithm>
#include <set>

#include "io/bytes.hpp"
#include "io/formats.hpp"
#include "io/paths.hpp"
#include "verify/files/case_directory.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// An edited case.json may name the user's own files, which gen must not remove.
std::vector<std::string> files_with_names_of_gen(CaseJson description) {
  std::vector<std::string> names = description.file_names();
  std::set<std::string> usual;
  for (const char* extension : {"npy", "bin", "safetensors"}) {
    name_files(description, extension);
    for (const std::string& name : description.file_names()) usual.insert(name);
  }
  std::erase_if(names, [&](const std::string& name) { return !usual.contains(name); });
  return names;
}

}  // namespace

EarlierFiles::EarlierFiles(fs::path directory) : directory_(std::move(directory)) {
  try {
    if (const std::optional<CaseJson> description = read_case_json(directory_)) {
      files_ = files_with_names_of_gen(*description);
      files_.emplace_back("case.json");
    }
    if (read_manifest(directory_)) files_.emplace_back(manifest_name);
    if (const auto cases = read_suite_json(directory_)) {
      cases_ = *cases;
      files_.emplace_back("suite.json");
    }
    files_.emplace_back(unfinished_name);
  } catch (const Error& error) {
    refuse(error.code(),
           "{}. So gen cannot tell which files there are its own: remove that one, "
           "or choose another directory",
           error.what());
  }
}

void EarlierFiles::require_replaceable(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(directory_ / name, ignored);
    // gen makes no links, and a write through one would change the file that it leads to.
    const bool is_own = fs::is_regular_file(status) && std::ranges::count(files_, name) != 0;
    if (is_own || !fs::exists(status)) continue;
    refuse(ErrorCode::argument,
           "{}: gen did not write this {}, and will not replace it; move it away, or choose "
           "another directory",
           (directory_ / name).string(), fs::is_symlink(status) ? "link" : "file");
  }
}

void EarlierFiles::remove_all_but(const std::vector<std::string>& kept) const {
  const std::set<std::string> names(kept.begin(), kept.end());
  io::about_file(directory_, [&] {
    for (const std::string& name : cases_) {
      const fs::path path = directory_ / io::path_of(name);
      const bool is_below = io::text_of(path.filename()) == name && name != "." && name != "..";
      if (names.contains(name) || !is_below || !fs::is_directory(fs::symlink_status(path))) {
        continue;
      }
      EarlierFiles(path).remove_all_but({});
      if (fs::is_empty(path)) fs::remove(path);
    }
    for (const std::string& name : files_) {
      const fs::path path = directory_ / io::path_of(name);
      if (!names.contains(name) && !fs::is_directory(path)) fs::remove(path);
    }
  });
}

std::vector<std::string> outputs_in(const fs::path& directory, const CaseJson& description) {
  std::set<fs::path> stems;
  for (std::size_t k = 0; k < description.outputs.size(); ++k)
    stems.insert(description.stem("actual", k));
  std::vector<std::string> names;
  std::error_code may_not_exist;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, may_not_exist)) {
    const fs::path name = entry.path().filename();
    if (stems.contains(name.stem()) && io::format_of(name) && entry.is_regular_file()) {
      names.push_back(io::text_of(name));
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace exactops::verify
