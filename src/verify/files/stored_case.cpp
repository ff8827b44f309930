#include "verify/files/stored_case.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/paths.hpp"
#include "verify/compare/accept_option.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// True if the directory's name is the id of a case other than `id`. A renamed directory, such as
// "ID.old", is not taken for another case's.
bool names_other_case(const std::string& name, const std::string& id,
                      const SignaturePtr& signature) {
  if (name == id) return false;
  try {
    parse_case_id(name, signature);
    return true;
  } catch (const Error&) {
    // The id of another reference's case does not parse.
    return name.find(".contiguous.") != std::string::npos && name.find(id) == std::string::npos;
  }
}

}  // namespace

StoredCase::StoredCase(fs::path directory, CaseJson description, CheckOptions options)
    : directory_(std::move(directory)),
      description_(std::move(description)),
      manifest_(read_manifest(directory_)),
      options_(std::move(options)) {
  options_.options.float64 = description_.float64;
  validate_rules(options_.accept, description_.result.dtype, true);
  for (std::size_t k = 0; k < description_.inputs.size(); ++k) {
    inputs_.push_back(
        open(description_.inputs[k], description_.input_type(k)).read(options_.progress));
  }
  golden_ = open(description_.golden, description_.result).read(options_.progress);
  const std::optional<GoldenOrigin>& reference = description_.reference;
  spec_ = {reference ? signature_of_golden(*golden_, {}, *reference)
                     : signature_of(description_.operation),
           description_.dtypes, description_.shapes};
  const std::vector<DType>& dtypes = description_.dtypes;
  if (std::count(dtypes.begin(), dtypes.end(), dtypes[0]) == std::ssize(dtypes)) {
    spec_.dtypes.resize(1);
  }
  if (description_.data == Data::ordinary) spec_.data = CaseData::ordinary;
  if (!reference) require_golden_of_inputs();
  require_matching_id();
  require_checksums();
}

io::InputFile StoredCase::open(const std::string& name, const TensorType& type,
                               std::int64_t guard) const {
  const fs::path path = path_within(directory_, name);
  io::InputFile file =
      open_as(path, {.expected = type, .literal_path = true, .guard_bytes = guard});
  if (std::ssize(file.read_trailing()) != guard) {
    refuse(ErrorCode::argument, "{}: it lacks the guard of {} bytes that case.json gives it",
           path.string(), guard);
  }
  return file;
}

void StoredCase::require_golden_of_inputs() const {
  const CheckOptions exact{.options = options_.options};
  const Comparison comparison =
      make_comparison(spec_.signature, {inputs_.begin(), inputs_.end()}, *golden_, exact);
  const Observation seen = observe("", spec_, {comparison}, exact);
  if (!seen.failed()) return;
  refuse(ErrorCode::argument,
         "{}: case.json's operator and attributes do not give {} from the inputs ({} of {} "
         "elements differ), so one of these files was edited or damaged",
         directory_.string(), description_.golden, seen.outputs[0].mismatches, seen.elements);
}

// The directory's name, case.json's id and case.json's tensors must all be those of one case.
void StoredCase::require_matching_id() {
  const std::string& id = description_.id;
  const std::string name = io::text_of(fs::weakly_canonical(directory_).filename());
  if (names_other_case(name, id, spec_.signature)) {
    refuse(ErrorCode::argument,
           "{}: it holds the files of another case{}, so its own would go unchecked; run gen again",
           directory_.string(), id.empty() ? "" : ", " + id);
  }
  if (id.empty()) return;
  const CaseSpec named =
      io::about_file(directory_ / "case.json", [&] { return parse_case_id(id, spec_.signature); });
  if (named.signature->name != spec_.signature->name ||
      named.input_types() != spec_.input_types() || named.result_type() != description_.result ||
      named.signature->attribute_id() != spec_.signature->attribute_id()) {
    refuse(ErrorCode::argument,
           "{}: case.json has the id {}, but describes another case, so it was edited or damaged",
           directory_.string(), id);
  }
  spec_.data = named.data;
  spec_.is_finite = named.is_finite;
}

void StoredCase::require_checksums() const {
  if (!manifest_ || manifest_->checksums.empty()) return;
  const std::vector<std::string> names = description_.files();
  for (std::size_t k = 0; k <= inputs_.size(); ++k) {
    const Tensor& tensor = k < inputs_.size() ? inputs_[k] : *golden_;
    if (k < manifest_->checksums.size() && manifest_->checksums[k] == checksum_of(tensor)) continue;
    refuse(ErrorCode::argument,
           "{}: {} does not have the checksum in {}, so it is damaged, or is another case's; write "
           "the case again",
           directory_.string(), names[k], manifest_name);
  }
}

// Returns an empty path if the directory has no output under the usual names.
fs::path StoredCase::find_output() const {
  fs::path found;
  for (const char* name : {"actual.npy", "actual.bin", "actual.safetensors"}) {
    if (!fs::exists(directory_ / name)) continue;
    if (!found.empty()) {
      refuse(ErrorCode::argument,
             "{}: it has both {} and {}; remove one, or name one with --actual",
             directory_.string(), found.filename().string(), name);
    }
    found = directory_ / name;
  }
  return found;
}

// A check of the golden file against itself could not fail.
void StoredCase::require_not_own(const fs::path& output) const {
  for (const std::string& name : description_.files()) {
    if (!io::is_same_file(output, directory_ / io::path_of(name))) continue;
    refuse(ErrorCode::argument,
           "{}: it is the case's own {}, or a link to it; check needs the file that your kernel "
           "wrote",
           output.string(), name);
  }
}

CheckedOutput StoredCase::check(const std::string& id, const fs::path& actual,
                                bool is_one_of_many) const {
  const auto fail = [&](std::string error) {
    return CheckedOutput{observe_no_output(id, spec_, {Ending::Kind::threw, std::move(error)})};
  };
  std::optional<io::InputFile> prefill;
  if (const auto& own = description_.prefill) {
    prefill = open(own->file, description_.result, own->guard);
  }
  std::unique_ptr<OutputFiles> files;
  try {
    const fs::path path = actual.empty() ? find_output() : actual;
    const fs::path file = io::file_of(path);
    if (path.empty()) {
      return fail(
          "The output is missing: there is no actual.npy, actual.bin or actual.safetensors.");
    }
    if (!fs::exists(file)) {
      return fail(fmt::format("The output is missing: there is no {}.", path.string()));
    }
    require_not_own(file);
    if (manifest_ && manifest_->is_stale(directory_, file)) {
      return fail(
          fmt::format("The output is stale: {} is as it was before gen wrote this case. Remove it, "
                      "run gen again, and then run the kernel.",
                      file.filename().string()));
    }
    files = std::make_unique<OutputFiles>(path, std::move(prefill), description_.result,
                                          options_.progress);
  } catch (const Error& error) {
    // One unreadable output must not hide what the other cases show.
    if (!is_one_of_many) throw;
    return fail(error.what());
  }
  const Comparison comparison =
      files->comparison(spec_.signature, {inputs_.begin(), inputs_.end()}, options_);
  Observation seen = files->observe(id, spec_, comparison, options_);
  // gen gave a manifest of version 1 one of the modification times that it lists. If the manifest
  // has another time now, a copy has reset the times.
  if (manifest_ && !manifest_->earlier_times.empty() &&
      !manifest_->has_earlier_time(directory_ / manifest_name)) {
    seen.warnings.emplace_back(
        "The output may be stale: gen found an earlier one here, and a copy has reset the files' "
        "times since. Run gen again with --overwrite, and then run the kernel.");
  }
  return {std::move(seen), std::move(files), {comparison}};
}

}  // namespace exactops::verify
