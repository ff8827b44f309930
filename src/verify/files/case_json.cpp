#include "verify/files/case_json.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <nlohmann/json.hpp>

#include <exactops/operators.hpp>

#include "core/parse.hpp"
#include "io/utf8.hpp"
#include "verify/rounding/bound.hpp"
#include "verify/signature/reference_signature.hpp"

namespace exactops::verify {
namespace {

using Json = nlohmann::ordered_json;

constexpr int first_version = 1;
// A case has the lowest version that can describe it, so that a harness for the library's operators
// meets only the first. These are for a user's reference without a signature, and with one.
constexpr int reference_version = 2;
constexpr int signature_version = 3;
constexpr int manifest_version = 2;
constexpr int most_depth = 16;
constexpr std::size_t most_keys = 64;

// The parser would let a repeated key replace the first, and has no limits of its own.
Json parse(std::string_view text) {
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > most_depth) refuse(ErrorCode::argument, "it is nested over {} deep", most_depth);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    if (!keys.back().insert(parsed.get<std::string>()).second) {
      refuse(ErrorCode::argument, "the key {} is there twice", parsed.dump());
    }
    if (keys.back().size() > most_keys)
      refuse(ErrorCode::argument, "an object has over {} keys", most_keys);
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    refuse(ErrorCode::argument,
           "it is not valid JSON:{:.200}. Save it as plain JSON in UTF-8, and not UTF-16",
           io::as_valid_utf8(std::string(message.substr(message.find(']') + 1))));
  }
}

// A JSON value, with its path for error messages, as in "golden.shape[1]".
class Field {
 public:
  Field(const Json& json, std::string name) : json_(json), name_(std::move(name)) {}

  [[nodiscard]] bool has(const std::string& key) const { return json_.contains(key); }

  Field operator[](const std::string& key) const {
    require(json_.is_object(), "an object");
    const std::string name = name_.empty() ? key : fmt::format("{}.{}", name_, key);
    if (!has(key)) refuse(ErrorCode::argument, "the key '{}' is missing", name);
    return {json_.at(key), name};
  }

  // Refuses any other key, so that a misspelt one is not ignored.
  void allow_only(const std::vector<std::string_view>& keys) const {
    require(json_.is_object(), "an object");
    for (const auto& entry : json_.items()) {
      if (std::find(keys.begin(), keys.end(), entry.key()) != keys.end()) continue;
      refuse(ErrorCode::argument, "{} has the unknown key {:.60}; accepted are {}", subject(),
             Json(entry.key()).dump(), keys.empty() ? "none" : join(keys));
    }
  }

  [[nodiscard]] std::vector<Field> items() const {
    require(json_.is_array(), "a list");
    std::vector<Field> fields;
    for (const Json& item : json_)
      fields.emplace_back(item, fmt::format("{}[{}]", name_, fields.size()));
    return fields;
  }

  [[nodiscard]] std::vector<std::string> keys() const {
    require(json_.is_object(), "an object");
    std::vector<std::string> names;
    for (const auto& entry : json_.items()) names.push_back(entry.key());
    return names;
  }

  [[nodiscard]] std::string any_text() const {
    require(json_.is_string(), "text in quotes");
    return json_.get<std::string>();
  }

  [[nodiscard]] Scalar scalar() const {
    if (json_.is_null()) return {};
    if (json_.is_boolean()) return flag();
    if (json_.is_number_float()) return json_.get<double>();
    if (json_.is_number()) return number<std::int64_t>();
    return any_text();
  }

  [[nodiscard]] std::string text() const {
    std::string value = any_text();
    const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
    require(!value.empty() && value.size() <= 4096 &&
                std::none_of(value.begin(), value.end(), is_control),
            "one line of text");
    return value;
  }

  template <class T>
  [[nodiscard]] T number() const {
    const auto value = json_.is_number_integer() ? parse_number<T>(json_.dump()) : std::nullopt;
    require(value.has_value(),
            fmt::format("a whole number from {} to {}", std::numeric_limits<T>::min(),
                        std::numeric_limits<T>::max()));
    return value.value_or(0);
  }

  [[nodiscard]] std::vector<std::int64_t> numbers() const {
    std::vector<std::int64_t> values;
    for (const Field& item : items()) values.push_back(item.number<std::int64_t>());
    return values;
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> values;
    for (const Field& item : items()) values.push_back(item.text());
    return values;
  }

  [[nodiscard]] bool flag() const {
    require(json_.is_boolean(), "true or false");
    return json_.get<bool>();
  }

  [[nodiscard]] bool is_first_of(std::string_view first, std::string_view second) const {
    const std::string key = name_key(text());
    require(key == first || key == second, fmt::format("{} or {}", first, second));
    return key == first;
  }

  void require(bool is_valid, std::string_view what) const {
    if (!is_valid)
      refuse(ErrorCode::argument, "{} is {:.60}; it must be {}", subject(), json_.dump(), what);
  }

 private:
  [[nodiscard]] std::string subject() const {
    return name_.empty() ? "it" : fmt::format("'{}'", name_);
  }

  const Json& json_;
  std::string name_;
};

std::int64_t read_version(const Field& root, int latest) {
  const Field field = root["format_version"];
  const auto version = field.number<std::int64_t>();
  field.require(version >= first_version && version <= latest,
                fmt::format("{}{}; a later one needs a later exactops",
                            latest == first_version ? "" : "1 to ", latest));
  return version;
}

// ---- What all versions of case.json share

void write_type(const TensorType& type, Json& json) {
  json["dtype"] = name_of(type.dtype);
  json["shape"] = std::vector(type.shape.begin(), type.shape.end());
}

TensorType read_type(const Field& field) {
  return {parse_dtype(field["dtype"].text()), field["shape"].numbers()};
}

// Adds the files that an output may have besides its golden.
void write_further_files(const CaseJson::Output& output, Json& json) {
  if (const auto& own = output.prefill)
    json["prefill"] = {{"file", own->name}, {"guard", own->guard}};
  if (output.bound)
    json["bound"] = {{"file", output.bound->name}, {"rule", output.bound_tolerance}};
  if (output.untouched) json["untouched"] = output.untouched->name;
}

CaseJson::Output read_output(const Field& field, const TensorFile& golden) {
  CaseJson::Output output{golden};
  if (field.has("prefill")) {
    const Field prefill = field["prefill"];
    prefill.allow_only({"file", "guard"});
    output.prefill = {golden.type, prefill["file"].text(),
                      prefill["guard"].number<std::uint32_t>()};
  }
  if (field.has("bound")) {
    const Field bound = field["bound"];
    bound.allow_only({"file", "rule"});
    output.bound = {Bound::type_for(golden.type), bound["file"].text()};
    output.bound_tolerance = bound["rule"].text();
  }
  if (field.has("untouched")) {
    output.untouched = {{DType::boolean, golden.type.shape}, field["untouched"].text()};
  }
  return output;
}

// ---- Versions 1 and 2, which have one output

bool has_float64_rule(Attribute attribute, const CaseJson& description) {
  return attribute == Attribute::float64_rule &&
         description.outputs[0].golden.type.dtype == DType::float64;
}

void write_operator(const CaseJson& description, Json& json) {
  const Signature& signature = *description.spec.signature;
  const CaseJson::Output& output = description.outputs[0];
  json["inputs"] = Json::array();
  for (const TensorFile& input : description.inputs) json["inputs"].push_back(input.name);
  // An eye has no inputs, and lists its output's type.
  for (const TensorFile& file :
       description.inputs.empty() ? std::vector{output.golden} : description.inputs) {
    json["dtypes"].push_back(name_of(file.type.dtype));
    json["shapes"].push_back(std::vector(file.type.shape.begin(), file.type.shape.end()));
  }
  Json attributes = Json::object();
  if (signature.attribute == Attribute::offset) attributes["offset"] = signature.operation.offset;
  if (signature.attribute == Attribute::sections) {
    attributes["sections"] = signature.operation.sections;
  }
  if (has_float64_rule(signature.attribute, description)) {
    attributes["float64"] = description.float64 == Float64Rule::ieee ? "ieee" : "kernel";
  }
  json["attributes"] = attributes;
  json["golden"]["file"] = output.golden.name;
  write_type(output.golden.type, json["golden"]);
  json["seed"] = description.spec.seed;
  json["data"] = description.spec.data == CaseData::ordinary ? "ordinary" : "hard";
  write_further_files(output, json);
  if (signature.is_reference) {
    json["reference"] = {{"inputs", signature.input_names()},
                         {"elementwise", signature.is_elementwise}};
  }
}

SignaturePtr read_library_operator(const Field& root, CaseJson& description) {
  Operation operation{parse_operator(root["operator"].text())};
  const Attribute attribute = operator_info(operation.op).attribute;
  const Field attributes = root["attributes"];
  if (attribute == Attribute::offset) {
    attributes.allow_only({"offset"});
    operation.offset = attributes["offset"].number<std::int64_t>();
  } else if (attribute == Attribute::sections) {
    attributes.allow_only({"sections"});
    const std::vector<std::int64_t> sections = attributes["sections"].numbers();
    attributes["sections"].require(sections.size() == 3, "three whole numbers");
    std::copy(sections.begin(), sections.end(), operation.sections.begin());
  } else if (has_float64_rule(attribute, description)) {
    attributes.allow_only({"float64"});
    if (attributes["float64"].is_first_of("kernel", "ieee"))
      description.float64 = Float64Rule::kernel;
  } else {
    attributes.allow_only({});
  }
  return signature_of(operation);
}

SignaturePtr read_reference(const Field& root, const CaseJson& description) {
  root["attributes"].allow_only({});
  const Field reference = root["reference"];
  reference.allow_only({"inputs", "elementwise"});
  const GoldenOrigin origin{root["operator"].text(), reference["inputs"].texts(),
                            reference["elementwise"].flag()};
  const std::size_t count = origin.input_names.size();
  reference["inputs"].require(count >= 1 && count <= most_arguments,
                              fmt::format("a list of 1 to {} names", most_arguments));
  for (const char* key : {"inputs", "dtypes", "shapes"}) {
    root[key].require(root[key].items().size() == count,
                      fmt::format("a list of {}, one for each input", count));
  }
  const TensorType& result = description.outputs[0].golden.type;
  if (origin.is_elementwise) {
    std::optional<Shape> shape = Shape{};
    for (const Shape& each : description.spec.shapes) {
      if (shape) shape = broadcast_shape(*shape, each);
    }
    if (!shape) refuse(ErrorCode::shape, "the inputs' shapes do not broadcast");
    require_type("'golden'", result, {result.dtype, *shape});
  }
  // Until the golden file is read, only its type is known.
  return signature_of_golden(ConstView(nullptr, result.dtype, result.shape), {}, origin);
}

CaseJson read_operator(const Field& root, bool is_reference) {
  root["format_version"].require(
      is_reference == root.has("reference"),
      "2 with the key 'reference', and 1 without it; any other file needs a later exactops");
  root.allow_only({"format_version", "operator", "inputs", "dtypes", "shapes", "attributes",
                   "golden", "seed", "data", "prefill", "reference", "id", "accept", "bound"});
  CaseJson description;
  CaseSpec& spec = description.spec;
  for (const Field& item : root["dtypes"].items()) spec.dtypes.push_back(parse_dtype(item.text()));
  for (const Field& item : root["shapes"].items()) spec.shapes.emplace_back(item.numbers());
  const Field golden = root["golden"];
  golden.allow_only({"file", "dtype", "shape"});
  description.outputs = {read_output(root, {read_type(golden), golden["file"].text()})};
  spec.signature =
      is_reference ? read_reference(root, description) : read_library_operator(root, description);
  if (root.has("seed")) spec.seed = root["seed"].number<std::uint64_t>();
  if (root.has("data") && root["data"].is_first_of("ordinary", "hard"))
    spec.data = CaseData::ordinary;
  const std::vector<std::string> names = root["inputs"].texts();
  const std::vector<TensorType> types = spec.input_types();
  root["inputs"].require(names.size() == types.size(), fmt::format("{} file names", types.size()));
  for (std::size_t k = 0; k < names.size(); ++k) description.inputs.push_back({types[k], names[k]});
  require_type("'golden'", description.outputs[0].golden.type, spec.result_type());
  spec.dtypes = merged_if_equal(spec.dtypes);
  return description;
}

// ---- Version 3, which names each tensor

Json to_json(const Parameter& parameter, const TensorType& type) {
  Json json{{"name", parameter.name}};
  write_type(type, json);
  json["is_dtype_fixed"] = parameter.dtype.has_value();
  json["axes"] = Json::array();
  for (const AxisFormula& axis : parameter.axes) json["axes"].push_back(axis.text);
  if (parameter.index) {
    json["below"] = parameter.index->below.text;
    json["sentinels"] = parameter.index->sentinels;
  }
  return json;
}

// JSON has no infinity and no NaN, so those are written as text.
Json to_json(const Scalar& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return *integer;
  const auto* const real = std::get_if<double>(&value);
  if (real != nullptr && std::isfinite(*real)) return *real;
  return std::holds_alternative<std::monostate>(value) ? Json() : Json(scalar_text(value));
}

void write_signature(const CaseJson& description, Json& json) {
  const CaseSpec& spec = description.spec;
  const Signature& signature = *spec.signature;
  json["dims"] = Json::object();
  for (const Dimension& each : spec.dimensions()) json["dims"][each.name] = each.size;
  json["scalars"] = Json::object();
  for (std::size_t k = 0; k < spec.scalars.size(); ++k)
    json["scalars"][signature.scalars[k].name] = to_json(spec.scalars[k]);
  for (std::size_t k = 0; k < description.inputs.size(); ++k) {
    Json entry = to_json(signature.inputs[k], description.inputs[k].type);
    entry["file"] = description.inputs[k].name;
    json["inputs"].push_back(entry);
  }
  for (std::size_t k = 0; k < description.outputs.size(); ++k) {
    const CaseJson::Output& output = description.outputs[k];
    Json entry = to_json(signature.outputs[k], output.golden.type);
    entry["in_place"] = signature.outputs[k].overwrites.has_value();
    if (const auto scores = signature.outputs[k].ties_in)
      entry["ties_in"] = signature.inputs[*scores].name;
    entry["golden"] = output.golden.name;
    write_further_files(output, entry);
    json["outputs"].push_back(entry);
  }
}

Arg read_arg(const Field& entry) {
  Arg arg(entry["name"].text(), join(entry["axes"].texts(), std::identity(), " "));
  if (entry["is_dtype_fixed"].flag()) arg.dtype = read_type(entry).dtype;
  if (entry.has("below")) {
    arg.below = entry["below"].text();
    arg.also = entry["sentinels"].numbers();
  }
  if (entry.has("ties_in")) arg.ties_in = entry["ties_in"].text();
  return arg;
}

CaseJson read_signature(const Field& root) {
  root.allow_only(
      {"format_version", "operator", "dims", "scalars", "inputs", "outputs", "id", "accept"});
  CaseJson description;
  // Without a function to widen the inputs for, only a stored bound makes `rounding` a default.
  ReferenceOptions declared{.name = root["operator"].text(), .inputs = {}, .widen = false};
  for (const Field& entry : root["inputs"].items()) {
    entry.allow_only(
        {"name", "dtype", "is_dtype_fixed", "shape", "axes", "below", "sentinels", "file"});
    declared.inputs.push_back(read_arg(entry));
    description.inputs.push_back({read_type(entry), entry["file"].text()});
  }
  const std::vector<Field> outputs = root["outputs"].items();
  for (const Field& entry : outputs) {
    entry.allow_only({"name", "dtype", "is_dtype_fixed", "shape", "axes", "in_place", "golden",
                      "prefill", "bound", "untouched", "ties_in"});
    declared.outputs.push_back(read_arg(entry));
    description.outputs.push_back(read_output(entry, {read_type(entry), entry["golden"].text()}));
  }
  for (const std::string& name : root["dims"].keys())
    declared.dims.emplace_back(name, Sizes::range(0, Sizes().last));
  for (const std::string& name : root["scalars"].keys())
    declared.scalars.push_back({name, {root["scalars"][name].scalar()}});
  const SignaturePtr signature = signature_of_reference({}, declared);

  CaseSpec& spec = description.spec;
  spec = parse_case_id(root["id"].text(), signature);
  root["id"].require(spec.signature == signature, "that of a case of " + signature->name);
  spec.layout = Layout::contiguous;
  spec.target.reset();
  for (const auto& [name, size] : spec.dimensions()) {
    const Field field = root["dims"][name];
    field.require(field.number<std::int64_t>() == size, fmt::format("{}, as in the id", size));
  }
  for (std::size_t k = 0; k < description.inputs.size(); ++k)
    require_type(signature->inputs[k].name, description.inputs[k].type, spec.input_types()[k]);
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Parameter& output = signature->outputs[k];
    require_type(output.name, description.outputs[k].golden.type, spec.output_types()[k]);
    outputs[k]["in_place"].require(outputs[k]["in_place"].flag() == output.overwrites.has_value(),
                                   "true for an output with an input's name, and otherwise false");
  }
  return description;
}

}  // namespace

std::vector<TensorFile*> CaseJson::checksummed_files() {
  std::vector<TensorFile*> files;
  for (TensorFile& input : inputs) files.push_back(&input);
  for (Output& output : outputs) {
    files.push_back(&output.golden);
    if (output.bound) files.push_back(&*output.bound);
    if (output.untouched) files.push_back(&*output.untouched);
  }
  return files;
}

std::vector<std::string> CaseJson::file_names() const {
  std::vector<std::string> names;
  for (CaseJson copy = *this; const TensorFile* file : copy.checksummed_files())
    names.push_back(file->name);
  for (const Output& output : outputs) {
    if (output.prefill) names.push_back(output.prefill->name);
  }
  return names;
}

std::string CaseJson::stem(std::string_view role, std::size_t output) const {
  if (!spec.signature->has_dimensions) return std::string(role);
  return fmt::format("{}_{}", role, spec.signature->outputs[output].name);
}

std::string to_text(const CaseJson& description) {
  const Signature& signature = *description.spec.signature;
  const int version = signature.has_dimensions ? signature_version
                      : signature.is_reference ? reference_version
                                               : first_version;
  Json json{{"format_version", version}, {"operator", signature.name}};
  (version == signature_version ? write_signature : write_operator)(description, json);
  if (!description.id.empty()) json["id"] = description.id;
  if (description.accept != "exact") json["accept"] = description.accept;
  return json.dump(2) + "\n";
}

CaseJson parse_case_json(std::string_view text) {
  const Json json = parse(text);
  const Field root(json, "");
  const std::int64_t version = read_version(root, signature_version);
  CaseJson description = version == signature_version
                             ? read_signature(root)
                             : read_operator(root, version == reference_version);
  if (root.has("id")) description.id = root["id"].text();
  if (root.has("accept")) description.accept = root["accept"].any_text();
  return description;
}

std::string to_text(const Manifest& manifest) {
  const Json json{{"format_version", manifest_version},
                  {"checksums", manifest.checksums},
                  {"earlier_outputs", manifest.earlier_outputs}};
  return json.dump(2) + "\n";
}

Manifest parse_manifest(std::string_view text) {
  const Json json = parse(text);
  const Field root(json, "");
  if (read_version(root, manifest_version) == first_version) {
    root.allow_only({"format_version", "checksums", "earlier_times"});
    return {root["checksums"].texts(), {}, root["earlier_times"].numbers()};
  }
  root.allow_only({"format_version", "checksums", "earlier_outputs"});
  return {root["checksums"].texts(), root["earlier_outputs"].texts(), {}};
}

std::string suite_text(const std::vector<std::string>& directories) {
  return Json{{"format_version", first_version}, {"cases", directories}}.dump(2) + "\n";
}

std::vector<std::string> parse_suite_json(std::string_view text) {
  const Json json = parse(text);
  const Field root(json, "");
  read_version(root, first_version);
  root.allow_only({"format_version", "cases"});
  std::vector<std::string> directories = root["cases"].texts();
  root["cases"].require(!directories.empty(), "a list of one or more directories");
  return directories;
}

}  // namespace exactops::verify
