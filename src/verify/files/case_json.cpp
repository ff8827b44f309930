#include "verify/files/case_json.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include <nlohmann/json.hpp>

#include <exactops/operators.hpp>

#include "core/parse.hpp"
#include "io/utf8.hpp"

namespace exactops::verify {
namespace {

using Json = nlohmann::ordered_json;

constexpr int first_version = 1;
// Only a case of a user's reference has this version, so that older releases read all the others.
constexpr int reference_version = 2;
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

  [[nodiscard]] std::string text() const {
    require(json_.is_string(), "text in quotes");
    std::string value = json_.get<std::string>();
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

Attribute attribute_of(const CaseJson& description) {
  return description.reference ? Attribute::none
                               : operator_info(description.operation.op).attribute;
}

bool has_float64_rule(const CaseJson& description) {
  return attribute_of(description) == Attribute::float64_rule &&
         description.result.dtype == DType::float64;
}

void read_attributes(const Field& attributes, CaseJson& description) {
  const Attribute attribute = attribute_of(description);
  if (attribute == Attribute::offset) {
    attributes.allow_only({"offset"});
    description.operation.offset = attributes["offset"].number<std::int64_t>();
  } else if (attribute == Attribute::sections) {
    attributes.allow_only({"sections"});
    const std::vector<std::int64_t> sections = attributes["sections"].numbers();
    attributes["sections"].require(sections.size() == 3, "three whole numbers");
    std::copy(sections.begin(), sections.end(), description.operation.sections.begin());
  } else if (has_float64_rule(description)) {
    attributes.allow_only({"float64"});
    if (attributes["float64"].is_first_of("kernel", "ieee"))
      description.float64 = Float64Rule::kernel;
  } else {
    attributes.allow_only({});
  }
}

GoldenOrigin read_reference(const Field& root) {
  const Field reference = root["reference"];
  reference.allow_only({"inputs", "elementwise"});
  GoldenOrigin origin{root["operator"].text(), reference["inputs"].texts(),
                      reference["elementwise"].flag()};
  const std::size_t count = origin.input_names.size();
  reference["inputs"].require(count >= 1 && count <= most_arguments,
                              fmt::format("a list of 1 to {} names", most_arguments));
  for (const char* key : {"inputs", "dtypes", "shapes"}) {
    root[key].require(root[key].items().size() == count,
                      fmt::format("a list of {}, one for each input", count));
  }
  return origin;
}

// An elementwise result has the shape to which its inputs broadcast.
void require_types_of_reference(const CaseJson& description) {
  if (!description.reference->is_elementwise) return;
  std::optional<Shape> shape = Shape{};
  for (const Shape& each : description.shapes) {
    if (shape) shape = broadcast_shape(*shape, each);
  }
  if (!shape) refuse(ErrorCode::shape, "the inputs' shapes do not broadcast");
  require_type("'golden'", description.result, {description.result.dtype, *shape});
}

void require_types_of_operator(const Field& root, const CaseJson& description) {
  const SignaturePtr signature = signature_of(description.operation);
  const std::vector<TensorType> types =
      signature->input_types(description.dtypes, description.shapes);
  root["inputs"].require(description.inputs.size() == types.size(),
                         fmt::format("{} file names", types.size()));
  require_type("'golden'", description.result,
               signature->result_type(types, description.input_type(0)));
}

}  // namespace

TensorType CaseJson::input_type(std::size_t k) const {
  return {dtypes[std::min(k, dtypes.size() - 1)], shapes[std::min(k, shapes.size() - 1)]};
}

std::vector<std::string> CaseJson::files() const {
  std::vector<std::string> names = inputs;
  names.push_back(golden);
  if (prefill) names.push_back(prefill->file);
  return names;
}

std::string to_text(const CaseJson& description) {
  const auto sizes = [](const Shape& shape) { return std::vector(shape.begin(), shape.end()); };
  const std::optional<GoldenOrigin>& reference = description.reference;
  const Attribute attribute = attribute_of(description);
  Json attributes = Json::object();
  if (attribute == Attribute::offset) attributes["offset"] = description.operation.offset;
  if (attribute == Attribute::sections) attributes["sections"] = description.operation.sections;
  if (has_float64_rule(description)) {
    attributes["float64"] = description.float64 == Float64Rule::ieee ? "ieee" : "kernel";
  }
  Json json{
      {"format_version", reference ? reference_version : first_version},
      {"operator", reference ? reference->name : operator_info(description.operation.op).name},
      {"inputs", description.inputs},
      {"dtypes", Json::array()},
      {"shapes", Json::array()},
      {"attributes", attributes},
      {"golden",
       {{"file", description.golden},
        {"dtype", name_of(description.result.dtype)},
        {"shape", sizes(description.result.shape)}}},
      {"seed", description.seed},
      {"data", description.data == Data::hard ? "hard" : "ordinary"}};
  for (const DType dtype : description.dtypes) json["dtypes"].push_back(name_of(dtype));
  for (const Shape& shape : description.shapes) json["shapes"].push_back(sizes(shape));
  if (const auto& prefill = description.prefill) {
    json["prefill"] = {{"file", prefill->file}, {"guard", prefill->guard}};
  }
  if (reference) {
    json["reference"] = {{"inputs", reference->input_names},
                         {"elementwise", reference->is_elementwise}};
  }
  if (!description.id.empty()) json["id"] = description.id;
  return json.dump(2) + "\n";
}

CaseJson parse_case_json(std::string_view text) {
  const Json json = parse(text);
  const Field root(json, "");
  const bool is_reference = read_version(root, reference_version) == reference_version;
  root["format_version"].require(
      is_reference == root.has("reference"),
      "2 with the key 'reference', and 1 without it; any other file needs a later exactops");
  root.allow_only({"format_version", "operator", "inputs", "dtypes", "shapes", "attributes",
                   "golden", "seed", "data", "prefill", "reference", "id"});
  CaseJson description;
  if (is_reference) {
    description.reference = read_reference(root);
  } else {
    description.operation.op = parse_operator(root["operator"].text());
  }
  description.inputs = root["inputs"].texts();
  for (const Field& item : root["dtypes"].items())
    description.dtypes.push_back(parse_dtype(item.text()));
  for (const Field& item : root["shapes"].items()) description.shapes.emplace_back(item.numbers());
  const Field golden = root["golden"];
  golden.allow_only({"file", "dtype", "shape"});
  description.golden = golden["file"].text();
  description.result = {parse_dtype(golden["dtype"].text()), golden["shape"].numbers()};
  read_attributes(root["attributes"], description);
  if (root.has("seed")) description.seed = root["seed"].number<std::uint64_t>();
  if (root.has("data") && root["data"].is_first_of("ordinary", "hard"))
    description.data = Data::ordinary;
  if (root.has("id")) description.id = root["id"].text();
  if (root.has("prefill")) {
    const Field prefill = root["prefill"];
    prefill.allow_only({"file", "guard"});
    description.prefill = {prefill["file"].text(), prefill["guard"].number<std::uint32_t>()};
  }
  if (is_reference) {
    require_types_of_reference(description);
  } else {
    require_types_of_operator(root, description);
  }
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
