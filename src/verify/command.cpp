#include "verify/command.hpp"

#include <nlohmann/json.hpp>

#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "verify/base/wording.hpp"
#include "verify/cases/case_tensors.hpp"
#include "verify/compare/accept_option.hpp"
#include "verify/entry_points.hpp"
#include "verify/files/case_directory.hpp"
#include "verify/files/directory_check.hpp"
#include "verify/files/new_case.hpp"
#include "verify/files/output_files.hpp"
#include "verify/files/suite.hpp"
#include "verify/files/tensor_text.hpp"

namespace exactops::verify::command {
namespace {

SignaturePtr signature_named(const NamedOperator& op, bool varies_attributes = false) {
  const Operator which = parse_operator(op.name);
  Attributes attributes{
      .offset = op.offset, .prefix = "--", .may_omit_sections = varies_attributes};
  if (op.sections) attributes.sections = parse_sections(*op.sections);
  return signature_of(make_operation(which, attributes));
}

// The output's type from --dtype and --shape. `fallback` gives whichever of them is left out.
TensorType requested_type(const FileCall& call, const std::optional<TensorType>& fallback) {
  const auto is_settled = [&](std::size_t given) { return given == 1 || (given == 0 && fallback); };
  if (!is_settled(call.dtypes.size()) || !is_settled(call.shapes.size())) {
    refuse(ErrorCode::argument,
           "{} needs one --dtype and one --shape, as in --dtype float32 --shape 3,4", call.op.name);
  }
  return {call.dtypes.empty() ? fallback->dtype : call.dtypes[0],
          call.shapes.empty() ? fallback->shape : call.shapes[0]};
}

// The operator and input files of `run` or `check`. The constructor reads only the files' headers,
// so a wrong type is refused before any data is read.
class OpenCall {
 public:
  // If nothing else gives the output's type, the file `actual` does.
  explicit OpenCall(const FileCall& call, const std::string& actual = "")
      : signature(signature_named(call.op)) {
    signature->require_input_count(call.inputs.size());
    if (!signature->takes_output_type && (!call.dtypes.empty() || !call.shapes.empty())) {
      refuse(ErrorCode::argument,
             "{} does not take --dtype or --shape, which are for eye; a raw file is written "
             "x.bin@DTYPE:SHAPE",
             signature->name);
    }
    std::vector<TensorType> types;
    for (const std::string& input : call.inputs) {
      types.push_back(files_.emplace_back(io::path_of(input)).type());
    }
    if (signature->takes_output_type && !types.empty()) {
      require_type(call.inputs[0], types[0], requested_type(call, types[0]));
    } else if (signature->takes_output_type) {
      std::optional<TensorType> fallback;
      if (!actual.empty() && (call.dtypes.empty() || call.shapes.empty())) {
        fallback = io::InputFile(io::path_of(actual)).type();
      }
      result = signature->result_type({}, requested_type(call, fallback));
      return;
    }
    try {
      result = signature->result_type(types, {});
    } catch (const Error& error) {
      refuse(error.code(), "{}: {}", join(call.inputs), error.what());
    }
  }

  // The views last as long as this object.
  std::vector<ConstView> read_inputs(const Progress& progress) {
    for (io::InputFile& file : files_) tensors_.push_back(file.read(progress));
    return {tensors_.begin(), tensors_.end()};
  }

  SignaturePtr signature;
  TensorType result;

 private:
  std::vector<io::InputFile> files_;
  std::vector<Tensor> tensors_;
};

std::string note(std::string_view text) { return fmt::format("note: {}\n", text); }

std::string write_one(const CaseSpec& spec, const std::string& id, Case made,
                      const Options& options, const Destination& destination) {
  const CaseJson description =
      describe_case(spec, id, options.float64, "", destination.format, destination.has_prefill);
  const std::string notes = join(made.warnings, note, "");
  write_case(io::path_of(destination.directory), with_tensors(description, std::move(made)),
             destination.format);
  return fmt::format("wrote {} and case.json in {}\n{}", join(description.file_names()),
                     destination.directory, notes);
}

// Adds one --dtype of a suite to `entries`. Returns a note if the text could have meant either a
// pair or a list.
std::string read_dtype_flag(const Signature& signature, const std::string& text,
                            std::vector<detail::InputDTypes>& entries) {
  std::vector<DType> dtypes;
  for (const std::string_view name : split(text, ",+")) dtypes.push_back(parse_dtype(name));
  if (signature.broadcasts && dtypes.size() == 2) {
    entries.emplace_back(dtypes);
    if (text.find(',') == std::string::npos) return "";
    return note(fmt::format(
        "read --dtype {0} as one pair: {1} is {2}, and {3} is {4}. To try each dtype by itself, "
        "write --dtype {2} --dtype {4}",
        text, signature.inputs[0].name, name_of(dtypes[0]), signature.inputs[1].name,
        name_of(dtypes[1])));
  }
  entries.insert(entries.end(), dtypes.begin(), dtypes.end());
  if (dtypes.size() == 1) return "";
  return note(
      fmt::format("read --dtype {} as {} dtypes, each tried by itself", text, dtypes.size()));
}

}  // namespace

std::string operator_names() { return verify::operator_names(); }

bool is_operator(std::string_view name) { return find_operator(name).has_value(); }

void run(const FileCall& call, const std::string& output, const Options& options,
         const Progress& progress) {
  OpenCall open(call);
  // An output that cannot be written is refused before the work is done.
  io::header_for(io::path_of(output), open.result);
  io::OutputFile file(io::path_of(output));

  Tensor result(open.result.dtype, open.result.shape);
  open.signature->apply(open.read_inputs(progress), result, options);
  file.write_tensor(result, progress);
  file.commit();
}

Verdict check(const FileCall& call, const CheckRequest& request) {
  parse_allowed(request.options.allow);
  const CheckOptions& options = request.options;
  OpenCall open(call, request.actual);
  validate_accept(options.accept, open.result.dtype, true);
  const std::filesystem::path actual = io::path_of(request.actual);
  for (const std::string& input : call.inputs) {
    require_other_tensor(actual, io::path_of(input), "the input " + input);
  }
  std::optional<io::InputFile> prefill;
  if (request.prefill) {
    require_other_tensor(actual, io::path_of(*request.prefill), "the prefill " + *request.prefill);
    prefill = open_as(io::path_of(*request.prefill),
                      {.expected = open.result, .guard_bytes = io::OpenOptions::any_guard});
  }
  OutputFiles files;
  files.add(actual, std::move(prefill), open.result, options.progress);
  return files.check(request.actual, open.signature, open.read_inputs(options.progress), options);
}

Verdict check_directory(const std::string& directory, const CheckRequest& request) {
  parse_allowed(request.options.allow);
  return verify::check_directory(io::path_of(directory), io::path_of(request.actual),
                                 request.options);
}

Verdict compare(const std::string& expected, bool round_expected, const CheckRequest& request) {
  parse_allowed(request.options.allow);
  const CheckOptions& options = request.options;
  const std::filesystem::path actual = io::path_of(request.actual);
  io::InputFile expected_file(io::path_of(expected));
  TensorType type = expected_file.type();
  std::optional<DType> rounded_to;
  if (round_expected) {
    rounded_to = type.dtype =
        io::InputFile(actual, io::OpenOptions{.may_be_padded = true}).type().dtype;
  }
  validate_accept(options.accept, type.dtype, false);
  require_other_tensor(actual, io::path_of(expected), "the expected tensor " + expected);
  OutputFiles files;
  files.add(actual, std::nullopt, type, options.progress);
  const Tensor golden = expected_file.read(options.progress);
  return files.check(request.actual, signature_of_golden(golden, rounded_to), {}, options);
}

std::string show(const std::string& file, const Progress& progress) {
  const std::vector<io::Listed> tensors = io::list_tensors(io::path_of(file));
  return tensors.size() > 1 ? listing_of(tensors)
                            : table_of(io::InputFile(io::path_of(file)).read(progress));
}

std::string gen_case(const NamedOperator& op, const std::vector<DType>& dtypes,
                     const std::vector<Shape>& shapes, const GenerateOptions& options,
                     const Destination& destination) {
  const SignaturePtr signature = signature_named(op);
  destination.format.require_fit(dtypes);
  const CaseSpec spec{.signature = signature,
                      .dtypes = dtypes,
                      .shapes = shapes,
                      .data = options.data == Data::hard ? CaseData::hard : CaseData::ordinary,
                      .seed = options.seed};
  std::string lines = write_one(spec, "", generate_signature(signature, dtypes, shapes, options),
                                options.options, destination);
  if (dtypes.size() == 1 && shapes.size() == 1) return lines;
  std::vector<std::string> inputs;
  for (const TensorType& input : spec.input_types()) {
    inputs.push_back(
        fmt::format("{} is {}", signature->inputs[inputs.size()].name, describe(input)));
  }
  return lines + note("read the flags as one case: " + join(inputs, std::identity(), ", and "));
}

std::string gen_case_of_id(const std::string& op, const std::string& id, const Options& options,
                           const Destination& destination) {
  const CaseSpec spec = parse_case_id(id);
  if (!op.empty() && operator_info(parse_operator(op)).name != spec.signature->name) {
    refuse(ErrorCode::argument, "the case '{}' is not one of {}", id, op);
  }
  destination.format.require_fit(spec.dtypes);
  return write_one(spec, spec.id(), make_case_tensors(spec, options), options, destination);
}

std::string gen_suite(const NamedOperator& op, const std::vector<std::string>& dtype_flags,
                      SweepOptions options, const Destination& destination) {
  const SignaturePtr signature = signature_named(op, true);
  std::string notes;
  for (const std::string& text : dtype_flags) {
    notes += read_dtype_flag(*signature, text, options.dtypes);
  }
  const auto is_for_all = [](const std::vector<Shape>& entry) { return entry.size() == 1; };
  if (signature->broadcasts && options.shapes.size() > 1 &&
      std::all_of(options.shapes.begin(), options.shapes.end(), is_for_all)) {
    notes += note(fmt::format(
        "read --shape as {} shapes to try, each for both inputs. For a broadcast, join the "
        "inputs' shapes with +, as in --shape 4x1+5",
        options.shapes.size()));
  }
  const WrittenSuite written =
      write_suite(io::path_of(destination.directory), signature, options, destination.format);
  return fmt::format("wrote {} and suite.json in {}\n{}{}",
                     counted(std::ssize(written.ids), "case"), destination.directory, notes,
                     join(written.warnings, note, ""));
}

std::string info(bool as_json) {
  std::vector<std::string_view> names;
  for (const Backend& each : backends()) names.push_back(each.name());
  if (!as_json) {
    return fmt::format("exactops {}\nbackends: {}\ndefault:  {}\n", EXACTOPS_VERSION, join(names),
                       Backend().name());
  }
  const nlohmann::ordered_json json{
      {"version", EXACTOPS_VERSION}, {"backends", names}, {"default_backend", Backend().name()}};
  return json.dump(2) + "\n";
}

void remove_temporary_files() { io::remove_temporary_files_before_exit(); }

std::string one_line(std::string_view text) { return io::one_line(text); }

}  // namespace exactops::verify::command
