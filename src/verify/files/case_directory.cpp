#include "verify/files/case_directory.hpp"

#include <algorithm>
#include <deque>
#include <fstream>

#include "io/bytes.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "verify/base/wording.hpp"
#include "verify/files/earlier_files.hpp"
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

void name_files(CaseJson& description, std::size_t inputs, bool has_prefill,
                const CaseFormat& format) {
  for (std::size_t k = 0; k < inputs; ++k) {
    description.inputs.push_back(fmt::format("input_{}.{}", k, format.extension));
  }
  description.golden = "golden." + format.extension;
  const std::int64_t guard = format.guard_bytes();
  if (has_prefill) {
    description.prefill = {guard == 0 ? "prefill." + format.extension : "prefill.bin", guard};
  }
}

// A case of a sweep gets checksums, since it could be mixed up with the many others in its suite.
std::vector<std::string> checksums_for(const CaseJson& description, const Case& made) {
  std::vector<std::string> checksums;
  if (description.id.empty()) return checksums;
  for (const Tensor& input : made.inputs) checksums.push_back(checksum_of(input));
  checksums.push_back(checksum_of(made.golden));
  return checksums;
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

CaseJson describe_case(const Signature& signature, const Case& made, const CaseOrigin& origin) {
  CaseJson description{.operation = signature.operation,
                       .float64 = origin.float64,
                       .result = type_of(made.golden),
                       .seed = origin.seed,
                       .data = origin.data,
                       .id = origin.id};
  if (signature.is_reference) {
    description.reference = {signature.name, signature.input_names(), signature.is_elementwise};
  }
  for (const Tensor& tensor :
       made.inputs.empty() ? std::span(&made.golden, 1) : std::span(made.inputs)) {
    description.dtypes.push_back(tensor.dtype());
    description.shapes.push_back(tensor.shape());
  }
  return description;
}

void require_room_for_case(const fs::path& directory, std::size_t inputs, bool has_prefill,
                           const CaseFormat& format) {
  CaseJson named;
  name_files(named, inputs, has_prefill, format);
  const EarlierFiles earlier(directory);
  earlier.require_replaceable(named.files());
  earlier.require_replaceable({"case.json", manifest_name});
  const std::vector<std::string> outputs = outputs_in(directory);
  if (outputs.empty() || format.overwrite) return;
  refuse(ErrorCode::argument,
         "{}: check would take this earlier output for the new case's. Pass --overwrite (in "
         "Python, overwrite=True) to remove such outputs, or choose another directory",
         (directory / outputs[0]).string());
}

CaseJson write_case(const fs::path& directory, CaseJson description, const Case& made,
                    const Tensor* prefill, const CaseFormat& format) {
  require_room_for_case(directory, made.inputs.size(), prefill != nullptr, format);
  name_files(description, made.inputs.size(), prefill != nullptr, format);
  const EarlierFiles earlier(directory);
  const std::vector<std::string> outputs = outputs_in(directory);
  std::vector<std::string> going = earlier.names();
  going.insert(going.end(), outputs.begin(), outputs.end());
  Manifest manifest{checksums_for(description, made), {}, {}};
  io::about_file(directory, [&] {
    fs::create_directories(directory);
    manifest.earlier_outputs = checksums_of_possible_outputs(
        directory, going, made.golden.byte_count(), format.guard_bytes());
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
  for (std::size_t k = 0; k < made.inputs.size(); ++k) {
    add(description.inputs[k]).write_tensor(made.inputs[k], format.progress);
  }
  add(description.golden).write_tensor(made.golden, format.progress);
  if (const auto& own = description.prefill) {
    std::string guard(static_cast<std::size_t>(own->guard), '\0');
    fill_guard(std::as_writable_bytes(std::span(guard)), 0);
    add(own->file).write_tensor(*prefill, format.progress, guard);
  }

  for (const std::string& name : outputs) {
    io::about_file(directory / name, [&] { fs::remove(directory / name); });
  }
  earlier.remove_all_but(written);
  for (io::OutputFile& file : files) file.commit();
  return description;
}

}  // namespace exactops::verify
