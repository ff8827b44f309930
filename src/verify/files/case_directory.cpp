#include "verify/files/case_directory.hpp"

#include <algorithm>
#include <deque>
#include <fstream>

#include "io/bytes.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "verify/base/wording.hpp"
#include "verify/files/earlier_files.hpp"
#include "verify/run/guard.hpp"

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
  if (guard_bytes() < 0 || guard_bytes() > most_guard_bytes) {
    refuse(ErrorCode::argument, "a guard has 0 to {} bytes, and not {}", landmark(most_guard_bytes),
           guard_bytes());
  }
}

void name_files(CaseJson& description, const std::string& extension) {
  const Signature& signature = *description.spec.signature;
  for (std::size_t k = 0; k < description.inputs.size(); ++k) {
    description.inputs[k].name = fmt::format(
        "input_{}.{}", signature.has_dimensions ? signature.inputs[k].name : std::to_string(k),
        extension);
  }
  for (std::size_t k = 0; k < description.outputs.size(); ++k) {
    const auto name = [&](TensorFile& file, std::string_view role) {
      file.name = description.stem(role, k) + "." + (file.guard == 0 ? extension : "bin");
    };
    CaseJson::Output& output = description.outputs[k];
    name(output.golden, "golden");
    if (output.prefill) name(*output.prefill, "prefill");
    if (output.bound) name(*output.bound, "bound");
    if (output.untouched) name(*output.untouched, "untouched");
  }
}

void require_room_for_case(const fs::path& directory, const CaseJson& description,
                           const CaseFormat& format) {
  const EarlierFiles earlier(directory);
  earlier.require_replaceable(description.file_names());
  earlier.require_replaceable({"case.json", manifest_name});
  const std::vector<std::string> outputs = outputs_in(directory, description);
  if (outputs.empty() || format.overwrite) return;
  refuse(ErrorCode::argument,
         "{}: check would take this earlier output for the new case's. Pass --overwrite (in "
         "Python, overwrite=True) to remove such outputs, or choose another directory",
         (directory / outputs[0]).string());
}

void write_case(const fs::path& directory, CaseJson description, const CaseFormat& format) {
  require_room_for_case(directory, description, format);
  const EarlierFiles earlier(directory);
  const std::vector<std::string> outputs = outputs_in(directory, description);
  std::vector<std::string> going = earlier.names();
  going.insert(going.end(), outputs.begin(), outputs.end());
  std::vector<TensorFile*> tensors = description.checksummed_files();
  Manifest manifest;
  // A case of a sweep gets checksums, since it could be mixed up with the many others in its suite.
  for (const TensorFile* file : tensors) {
    if (!description.id.empty()) manifest.checksums.push_back(checksum_of(*file->tensor));
  }
  std::vector<std::int64_t> sizes;
  for (CaseJson::Output& output : description.outputs) {
    sizes.push_back(output.golden.tensor->byte_count());
    if (output.prefill) tensors.push_back(&*output.prefill);
  }
  io::about_file(directory, [&] {
    fs::create_directories(directory);
    manifest.earlier_outputs = checksums_of_possible_outputs(
        directory, going, std::ranges::min(sizes), std::ranges::max(sizes) + format.guard_bytes());
  });

  // All files are written before any is put in place, so a full disk leaves an earlier case whole.
  // case.json precedes the tensors, so that a gen that is killed leaves no tensor unlisted.
  std::deque<io::OutputFile> files;
  std::vector<std::string> written;
  const auto add = [&](const std::string& name) -> io::OutputFile& {
    return files.emplace_back(directory / written.emplace_back(name));
  };
  if (!manifest.checksums.empty() || !manifest.earlier_outputs.empty()) {
    add(manifest_name).write_text(to_text(manifest));
  }
  add("case.json").write_text(to_text(description));
  for (const TensorFile* file : tensors) {
    std::string guard(static_cast<std::size_t>(file->guard), '\0');
    fill_guard(std::as_writable_bytes(std::span(guard)), 0);
    add(file->name).write_tensor(*file->tensor, format.progress, guard);
  }

  for (const std::string& name : outputs) {
    io::about_file(directory / name, [&] { fs::remove(directory / name); });
  }
  earlier.remove_all_but(written);
  for (io::OutputFile& file : files) file.commit();
}

}  // namespace exactops::verify
