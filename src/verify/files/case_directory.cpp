#include "verify/files/case_directory.hpp"

#include <algorithm>
#include <deque>
#include <fstream>
#include <set>

#include "io/bytes.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "verify/base/wording.hpp"
#include "verify/sweep/guard.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_guard_bytes = 1 << 30;

template <class Parse>
auto read_json(const fs::path& file, std::uintmax_t most_mebibytes, Parse parse) {
  return io::about_file(file, [&]() -> std::optional<decltype(parse(""))> {
    if (!fs::exists(file)) return std::nullopt;
    const std::uintmax_t size = fs::file_size(file);
    if (size > most_mebibytes << 20) {
      refuse(ErrorCode::argument, "it is over {} MiB, the limit", most_mebibytes);
    }
    std::string text(static_cast<std::size_t>(size), '\0');
    if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) {
      refuse(ErrorCode::argument, "it cannot be read");
    }
    return parse(text);
  });
}

// An edited case.json may name the user's own files, which gen must not remove.
bool is_name_that_gen_gives(const std::string& name) {
  const std::size_t dot = name.find('.');
  const std::set<std::string> stems{"input_0", "input_1", "input_2",
                                    "input_3", "golden",  "prefill"};
  const std::set<std::string> extensions{"npy", "bin", "safetensors"};
  return stems.contains(name.substr(0, dot)) && extensions.contains(name.substr(dot + 1));
}

// A case of a sweep has checksums, since its directory has many like it to be mixed up with.
Manifest make_manifest(const fs::path& directory, const CaseJson& description, const Case& made,
                       std::vector<std::string> own_files) {
  Manifest manifest;
  for (const std::string& name : description.files()) own_files.push_back(name);
  manifest.earlier_times = io::about_file(directory, [&] {
    return times_of_possible_outputs(directory, own_files, made.golden.byte_count());
  });
  if (description.id.empty()) return manifest;
  for (const Tensor& input : made.inputs) manifest.checksums.push_back(checksum_of(input));
  manifest.checksums.push_back(checksum_of(made.golden));
  return manifest;
}

}  // namespace

fs::path path_within(const fs::path& directory, const std::string& name) {
  return io::about_file(directory, [&] {
    const fs::path path = directory / io::path_of(name);
    const fs::path relative =
        fs::weakly_canonical(path).lexically_relative(fs::canonical(directory));
    if (relative.empty() || *relative.begin() == ".." || relative == ".") {
      refuse(ErrorCode::argument, "the name '{}' leads out of this directory", name);
    }
    return fs::path(path);
  });
}

std::optional<CaseJson> read_case_json(const fs::path& directory) {
  return read_json(directory / "case.json", 1, parse_case_json);
}

std::optional<Manifest> read_manifest(const fs::path& directory) {
  return read_json(directory / manifest_name, 64, parse_manifest);
}

std::optional<std::vector<std::string>> read_suite_json(const fs::path& directory) {
  return read_json(directory / "suite.json", 64, parse_suite_json);
}

void CaseFormat::require_fit(const std::vector<DType>& dtypes) const {
  for (const DType dtype : dtypes) io::header_for("golden." + extension, {dtype, {}});
  if (guard < 0 || guard > most_guard_bytes) {
    refuse(ErrorCode::argument, "a guard has 0 to {} bytes, and not {}", landmark(most_guard_bytes),
           guard);
  }
}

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

CaseJson describe_case(const OperatorModel& model, const Case& made, const CaseOrigin& origin) {
  CaseJson description{.operation = model.operation,
                       .float64 = origin.float64,
                       .result = type_of(made.golden),
                       .seed = origin.seed,
                       .data = origin.data,
                       .id = origin.id};
  if (model.is_reference) {
    description.reference = {model.name, model.input_names, model.is_elementwise};
  }
  for (const Tensor& tensor :
       made.inputs.empty() ? std::span(&made.golden, 1) : std::span(made.inputs)) {
    description.dtypes.push_back(tensor.dtype());
    description.shapes.push_back(tensor.shape());
  }
  return description;
}

CaseJson write_case(const fs::path& directory, CaseJson description, const Case& made,
                    const Tensor* prefill, const CaseFormat& format) {
  const EarlierFiles earlier(directory);
  io::about_file(directory, [&] { fs::create_directories(directory); });
  // All are written before any is put in place, so that a full disk leaves an earlier case whole.
  std::deque<io::OutputFile> files;
  const auto write = [&](const std::string& name, const Tensor& tensor,
                         std::string_view trailing = {}) {
    files.emplace_back(directory / name).write_tensor(tensor, format.progress, trailing);
    return name;
  };
  for (const Tensor& input : made.inputs) {
    description.inputs.push_back(
        write(fmt::format("input_{}.{}", description.inputs.size(), format.extension), input));
  }
  description.golden = write("golden." + format.extension, made.golden);
  if (prefill != nullptr) {
    std::string guard(static_cast<std::size_t>(format.guard), '\0');
    fill_guard(std::as_writable_bytes(std::span(guard)), 0);
    description.prefill = {
        write(guard.empty() ? "prefill." + format.extension : "prefill.bin", *prefill, guard),
        format.guard};
  }
  std::vector<std::string> written = description.files();
  const Manifest manifest = make_manifest(directory, description, made, earlier.names());
  if (!manifest.checksums.empty() || !manifest.earlier_times.empty()) {
    files.emplace_back(directory / written.emplace_back(manifest_name))
        .write_text(to_text(manifest));
  }
  files.emplace_back(directory / written.emplace_back("case.json"))
      .write_text(to_text(description));
  for (io::OutputFile& file : files) file.commit();

  date_as_earlier(directory / manifest_name, manifest);
  earlier.remove_all_but(written);
  return description;
}

}  // namespace exactops::verify
