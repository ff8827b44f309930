#include "verify/files/stored_case.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/paths.hpp"
#include "verify/compare/accept_option.hpp"
#include "verify/compare/given_tensors.hpp"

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
  validate_accept(options_.accept, description_.outputs[0].golden.type.dtype, true);
  for (TensorFile* file : description_.checksummed_files()) {
    file->tensor = std::make_shared<Tensor>(open(*file).read(options_.progress));
  }
  if (description_.spec.signature->is_reference) {
    give_goldens_to_signature();
  } else {
    require_golden_of_inputs();
  }
  require_matching_id();
  require_checksums();
}

bool StoredCase::has_guard() const {
  return std::ranges::all_of(description_.outputs, [](const CaseJson::Output& output) {
    return output.prefill && output.prefill->guard != 0;
  });
}

io::InputFile StoredCase::open(const TensorFile& file) const {
  const fs::path path = path_within(directory_, file.name);
  io::InputFile opened =
      open_as(path, {.expected = file.type, .literal_path = true, .guard_bytes = file.guard});
  if (std::ssize(opened.read_trailing()) != file.guard) {
    refuse(ErrorCode::argument, "{}: it lacks the guard of {} bytes that case.json gives it",
           path.string(), file.guard);
  }
  return opened;
}

std::vector<ConstView> StoredCase::inputs() const {
  std::vector<ConstView> views;
  for (const TensorFile& input : description_.inputs) views.emplace_back(*input.tensor);
  return views;
}

// The goldens do not own their tensors, since a suite's log keeps every case's signature.
void StoredCase::give_goldens_to_signature() {
  const auto signature = std::make_shared<Signature>(*description_.spec.signature);
  signature->stored.clear();
  for (const CaseJson::Output& output : description_.outputs) {
    const auto golden = std::make_shared<Golden>(*output.golden.tensor, output.golden.type.dtype);
    golden->output = signature->stored.size();
    if (output.bound) {
      golden->bound = WipedTensor(WipedTensor(), output.bound->tensor.get());
      golden->bound_tolerance = output.bound_tolerance;
    }
    signature->stored.push_back(golden);
  }
  description_.spec.signature = signature;
}

void StoredCase::require_golden_of_inputs() const {
  const CheckOptions exact{.options = options_.options};
  const TensorFile& golden = description_.outputs[0].golden;
  const std::vector<Comparison> comparisons =
      make_comparisons(description_.spec.signature, inputs(), {*golden.tensor}, {}, exact);
  const Observation seen = observe("", description_.spec, comparisons, exact);
  if (!seen.failed()) return;
  refuse(ErrorCode::argument,
         "{}: case.json's operator and attributes do not give {} from the inputs ({} of {} "
         "elements differ), so one of these files was edited or damaged",
         directory_.string(), golden.name, seen.outputs[0].mismatches, seen.elements);
}

// The directory's name, case.json's id and case.json's tensors must all be those of one case.
void StoredCase::require_matching_id() {
  const std::string& id = description_.id;
  CaseSpec& spec = description_.spec;
  const std::string name = io::text_of(fs::weakly_canonical(directory_).filename());
  if (names_other_case(name, id, spec.signature)) {
    refuse(ErrorCode::argument,
           "{}: it holds the files of another case{}, so its own would go unchecked; run gen again",
           directory_.string(), id.empty() ? "" : ", " + id);
  }
  if (id.empty()) return;
  const CaseSpec named =
      io::about_file(directory_ / "case.json", [&] { return parse_case_id(id, spec.signature); });
  if (named.signature->name != spec.signature->name || named.input_types() != spec.input_types() ||
      named.result_type() != spec.result_type() ||
      named.signature->attribute_id() != spec.signature->attribute_id()) {
    refuse(ErrorCode::argument,
           "{}: case.json has the id {}, but describes another case, so it was edited or damaged",
           directory_.string(), id);
  }
  spec.data = named.data;
  spec.is_finite = named.is_finite;
}

void StoredCase::require_checksums() {
  if (!manifest_ || manifest_->checksums.empty()) return;
  const std::vector<std::string>& checksums = manifest_->checksums;
  const std::vector<TensorFile*> files = description_.checksummed_files();
  for (std::size_t k = 0; k < files.size(); ++k) {
    if (k < checksums.size() && checksums[k] == checksum_of(*files[k]->tensor)) continue;
    refuse(ErrorCode::argument,
           "{}: {} does not have the checksum in {}, so it is damaged, or is another case's; write "
           "the case again",
           directory_.string(), files[k]->name, manifest_name);
  }
  if (checksums.size() == files.size()) return;
  refuse(ErrorCode::argument,
         "{}: case.json lists fewer files than {}, so it was edited; write the case again",
         directory_.string(), manifest_name);
}

// Returns an empty path if the directory has no such output under the usual names.
fs::path StoredCase::find_output(std::size_t k) const {
  fs::path found;
  for (const char* extension : {".npy", ".bin", ".safetensors"}) {
    const std::string name = description_.stem("actual", k) + extension;
    if (!fs::exists(directory_ / name)) continue;
    if (!found.empty()) {
      refuse(ErrorCode::argument, "{}: it has both {} and {}; remove one{}", directory_.string(),
             found.filename().string(), name,
             description_.outputs.size() == 1 ? ", or name one with --actual" : "");
    }
    found = directory_ / name;
  }
  return found;
}

// A sentence, if the output is missing or stale. Throws if it is one of the case's own files, since
// a check of the golden file against itself could not fail.
std::string StoredCase::why_unusable(std::size_t k, const fs::path& path) const {
  const Signature& signature = *description_.spec.signature;
  const std::string subject =
      signature.has_dimensions ? "The output " + signature.outputs[k].name : "The output";
  if (path.empty()) {
    return fmt::format("{0} is missing: there is no {1}.npy, {1}.bin or {1}.safetensors.", subject,
                       description_.stem("actual", k));
  }
  const fs::path file = io::file_of(path);
  if (!fs::exists(file))
    return fmt::format("{} is missing: there is no {}.", subject, path.string());
  for (const std::string& name : description_.file_names()) {
    require_other_tensor(file, directory_ / io::path_of(name), "the case's own " + name);
  }
  if (!manifest_ || !manifest_->is_stale(directory_, file)) return "";
  return fmt::format(
      "{} is stale: {} is as it was before gen wrote this case. Remove it, run gen again, and then "
      "run the kernel.",
      subject, file.filename().string());
}

CheckedOutput StoredCase::check(const std::string& id, const fs::path& actual,
                                bool is_one_of_many) const {
  const CaseSpec& spec = description_.spec;
  const auto fail = [&](std::string error) {
    return CheckedOutput{observe_no_output(id, spec, {Ending::Kind::threw, std::move(error)})};
  };
  if (!actual.empty() && description_.outputs.size() > 1) {
    refuse(ErrorCode::argument,
           "--actual names one file, and {} has {} outputs; save each as actual_NAME",
           spec.signature->name, description_.outputs.size());
  }
  auto files = std::make_unique<OutputFiles>();
  fs::path path;
  for (std::size_t k = 0; k < description_.outputs.size(); ++k) {
    const CaseJson::Output& output = description_.outputs[k];
    std::optional<io::InputFile> prefill;
    if (output.prefill) prefill = open(*output.prefill);
    try {
      path = actual.empty() ? find_output(k) : actual;
      if (const std::string reason = why_unusable(k, path); !reason.empty()) return fail(reason);
      files->add(path, std::move(prefill), output.golden.type, options_.progress,
                 spec.signature->has_dimensions ? spec.signature->outputs[k].name : "",
                 output.untouched ? output.untouched->tensor : nullptr);
    } catch (const Error& error) {
      // One unreadable output must not hide what the other cases show.
      if (!is_one_of_many) throw;
      return fail(error.what());
    }
  }
  std::vector<Comparison> comparisons = files->comparisons(spec.signature, inputs(), options_);
  Observation seen = files->observe(id, spec, comparisons, options_);
  // gen gave a manifest of version 1 one of the modification times that it lists. If the manifest
  // has another time now, a copy has reset the times.
  if (manifest_ && !manifest_->earlier_times.empty() &&
      !manifest_->has_earlier_time(directory_ / manifest_name)) {
    seen.warnings.emplace_back(
        "The output may be stale: gen found an earlier one here, and a copy has reset the files' "
        "times since. Run gen again with --overwrite, and then run the kernel.");
  }
  return {std::move(seen), std::move(files), std::move(comparisons), io::file_of(path)};
}

}  // namespace exactops::verify
