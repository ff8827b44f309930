#include "verify/files/report_file.hpp"

#include <algorithm>
#include <fstream>

#include "io/bytes.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "verify/files/case_directory.hpp"
#include "verify/report/html.hpp"
#include "verify/report/junit.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// check would read a file of such a name as a tensor, or as part of a case or a suite.
bool has_name_of_input(const fs::path& file) {
  const fs::path name = file.filename();
  return io::format_of(name) || name == "case.json" || name == "suite.json" ||
         name == manifest_name || name == unfinished_name;
}

struct FormatNames {
  std::string_view flag;
  std::string_view extension;
  // How such a report begins.
  std::string_view start;
};

bool holds_other_than(const FormatNames& format, const fs::path& file) {
  if (!fs::is_regular_file(file) || fs::is_empty(file) || file.extension() == format.extension) {
    return false;
  }
  std::string start(format.start.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start != format.start;
}

}  // namespace

ReportFile::ReportFile(Format format, std::string path, const std::vector<std::string>& inputs)
    : format_(format), path_(std::move(path)) {
  const FormatNames names = format == Format::junit
                                ? FormatNames{"--junit", ".xml", "<?xml"}
                                : FormatNames{"--html", ".html", "<!DOCTYPE html>"};
  const fs::path file = io::path_of(path_);
  io::about_file(file, [&] {
    const fs::path target = fs::weakly_canonical(file);
    const bool is_input = std::ranges::any_of(inputs, [&](const std::string& input) {
      return io::is_same_file(file, io::file_of(io::path_of(input)));
    });
    if (is_input || has_name_of_input(file) || has_name_of_input(target) ||
        holds_other_than(names, target)) {
      refuse(ErrorCode::argument,
             "{} must not take the place of an input, a tensor or any other file that is no "
             "report; choose a name such as results{}",
             names.flag, names.extension);
    }
  });
}

void ReportFile::write(const Verdict& verdict) const {
  io::write_text_file(io::path_of(path_), format_ == Format::junit ? verdict.junit : verdict.html);
}

void ReportFile::write_error(const std::string& name, const std::string& message) const {
  write({false, "", "", error_to_junit(name, message), error_to_html(name, message)});
}

}  // namespace exactops::verify
