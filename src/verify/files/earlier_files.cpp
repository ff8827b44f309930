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
bool is_name_that_gen_gives(const std::string& name) {
  const std::size_t dot = name.find('.');
  const std::set<std::string> stems{"input_0", "input_1", "input_2",
                                    "input_3", "golden",  "prefill"};
  const std::set<std::string> extensions{"npy", "bin", "safetensors"};
  return stems.contains(name.substr(0, dot)) && extensions.contains(name.substr(dot + 1));
}

}  // namespace

EarlierFiles::EarlierFiles(fs::path directory) : directory_(std::move(directory)) {
  try {
    if (const std::optional<CaseJson> description = read_case_json(directory_)) {
      files_ = description->files();
      std::erase_if(files_, std::not_fn(is_name_that_gen_gives));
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

std::vector<std::string> outputs_in(const fs::path& directory) {
  std::vector<std::string> names;
  std::error_code may_not_exist;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, may_not_exist)) {
    const fs::path name = entry.path().filename();
    if (name.stem() == "actual" && io::format_of(name) && entry.is_regular_file()) {
      names.push_back(io::text_of(name));
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace exactops::verify
