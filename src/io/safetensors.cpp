// The safetensors format: a length, a JSON object with an entry for each tensor, then the data.
#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <vector>

#include <nlohmann/json.hpp>

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/paths.hpp"
#include "io/suffix.hpp"
#include "io/utf8.hpp"

namespace exactops::io {
namespace {

using Json = nlohmann::json;

// The format's own limit.
constexpr std::uint64_t max_header_bytes = 100'000'000;
constexpr std::int64_t max_number = std::numeric_limits<std::int64_t>::max();
constexpr std::string_view metadata_key = "__metadata__";

// In DType's order. The format has no complex32.
constexpr std::array<std::string_view, dtype_count> codes{
    "BOOL", "I8",  "U8", "I16", "I32",     "I64",     "F16",         "BF16",
    "F32",  "F64", "",   "C64", "F8_E4M3", "F8_E5M2", "F8_E4M3FNUZ", "F8_E5M2FNUZ"};

struct Entry {
  std::string dtype;
  std::vector<std::int64_t> shape;
  std::int64_t begin;
  std::int64_t end;
};
using Entries = std::map<std::string, Entry, std::less<>>;

std::vector<std::int64_t> sizes_at(const Json& entry, const char* key, const std::string& name) {
  const auto is_size = [](const Json& value) {
    return value.is_number_unsigned() && value.get<std::uint64_t>() <= magnitude(max_number);
  };
  const auto list = entry.find(key);
  if (list == entry.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_size)) {
    refuse(ErrorCode::argument, "tensor '{}' needs '{}' as a list of whole numbers from 0 to {}",
           printable(name), key, max_number);
  }
  return list->get<std::vector<std::int64_t>>();
}

Entry parse_entry(const Json& entry, const std::string& name) {
  const std::vector<std::int64_t> offsets = sizes_at(entry, "data_offsets", name);
  if (offsets.size() != 2 || offsets[0] > offsets[1]) {
    refuse(ErrorCode::argument,
           "tensor '{}' has data_offsets [{}]; they must be a begin and an end", printable(name),
           printable(join(offsets)));
  }
  const auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string()) {
    refuse(ErrorCode::dtype, "tensor '{}' has no dtype", printable(name));
  }
  return {dtype->get<std::string>(), sizes_at(entry, "shape", name), offsets[0], offsets[1]};
}

// Takes each entry as it is parsed and then drops its JSON, which would take many times its size.
Entries parse_entries(const std::string& header) {
  constexpr int max_events_in_entry = 1000;
  Entries entries;
  std::string name;
  int events = 0;
  const auto on_event = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth == 1 && event == Event::key) {
      name = parsed.get<std::string>();
      events = 0;
      return name != metadata_key;
    }
    if (depth > 8 || (name != metadata_key && ++events > max_events_in_entry)) {
      refuse(ErrorCode::argument,
             "the header's entry '{}' is too long or too deep to be a tensor's", printable(name));
    }
    if (name == metadata_key) return depth == 0;
    if (depth != 1 || event == Event::object_start) return true;
    if (!entries.emplace(name, parse_entry(parsed, name)).second) {
      refuse_repeated_name(name);
    }
    return false;
  };
  if (!trim(header).starts_with('{') || Json::parse(header, on_event, false).is_discarded()) {
    refuse(ErrorCode::argument, "the safetensors header is not a JSON object");
  }
  return entries;
}

// The format wants every byte of the data in exactly one tensor.
void require_tiling(const Entries& entries, std::uint64_t data_size) {
  std::vector<const Entries::value_type*> sorted;
  for (const auto& entry : entries) sorted.push_back(&entry);
  std::sort(sorted.begin(), sorted.end(), [](const auto* a, const auto* b) {
    return std::pair(a->second.begin, a->second.end) < std::pair(b->second.begin, b->second.end);
  });
  std::int64_t covered = 0;
  for (const auto* each : sorted) {
    const auto& [name, entry] = *each;
    if (magnitude(entry.end) > data_size || entry.begin != covered) {
      refuse(ErrorCode::argument, "tensor '{}' has data_offsets [{}, {}], which {}",
             printable(name), entry.begin, entry.end,
             magnitude(entry.end) > data_size
                 ? fmt::format("pass the data's {} bytes: the file may be truncated", data_size)
                 : fmt::format("overlap another's or leave a gap: it should begin at {}", covered));
    }
    covered = entry.end;
  }
  if (magnitude(covered) != data_size) {
    refuse(ErrorCode::argument, "the data_offsets cover {} bytes, and the data's size is {}",
           covered, data_size);
  }
}

Entries read_entries(const Source& source) {
  const std::uint64_t length = from_little_endian(read_bytes(source, 8, "header length"));
  if (length > max_header_bytes) {
    refuse(ErrorCode::argument,
           "not a safetensors file: its header length is {} bytes, and the limit is {}", length,
           max_header_bytes);
  }
  return parse_entries(read_bytes(source, length, "header"));
}

std::optional<DType> dtype_of_code(std::string_view code) {
  const auto found = std::find(codes.begin(), codes.end(), code);
  if (found == codes.end() || code.empty()) return std::nullopt;
  return static_cast<DType>(found - codes.begin());
}

}  // namespace

std::vector<Listed> list_safetensors(const Source& source) {
  std::vector<Listed> listed;
  for (const auto& [name, entry] : read_entries(source)) {
    const std::optional<DType> dtype = dtype_of_code(entry.dtype);
    const std::string label = dtype ? std::string(name_of(*dtype)) : printable(entry.dtype);
    listed.push_back({name, fmt::format("{} [{}]", label, join(entry.shape))});
  }
  return listed;
}

Stored read_safetensors_header(const Source& source) {
  const Entries entries = read_entries(source);
  const auto data_start = static_cast<std::uint64_t>(source.stream.tellg());
  require_tiling(entries, source.size - data_start);
  std::vector<std::string> names;
  for (const auto& each : entries) names.push_back(each.first);
  const Choice choice = choose_tensor(names, source.suffix);
  const Entry& entry = entries.at(names[choice.index]);

  const std::optional<DType> dtype = dtype_of_code(entry.dtype);
  if (!dtype && !choice.type_suffix) {
    refuse(
        ErrorCode::dtype,
        "tensor '{}' has the unsupported dtype '{}'{}; accepted are BOOL, I8, U8, I16, I32, I64, "
        "F16, BF16, F32, F64, C64, F8_E4M3, F8_E5M2, F8_E4M3FNUZ and F8_E5M2FNUZ",
        printable(names[choice.index]), printable(entry.dtype),
        entry.dtype == "U16" ? " (if it holds bfloat16, add @bfloat16 to its name)" : "");
  }
  Stored stored{{dtype.value_or(DType{}), entry.shape}, data_start + magnitude(entry.begin)};
  if (choice.type_suffix) {
    apply_type_suffix(stored, *choice.type_suffix, entry.dtype,
                      dtype ? std::optional(size_of(*dtype)) : std::nullopt);
  }
  require_data_size(stored.type, magnitude(entry.end - entry.begin));
  return stored;
}

std::string safetensors_name(const std::filesystem::path& file) {
  return as_valid_utf8(text_of(file.stem()));
}

std::string safetensors_header(const TensorType& type, const std::string& name) {
  const std::string_view code = codes[index_of(type.dtype)];
  if (code.empty()) {
    refuse(ErrorCode::dtype, "safetensors has no dtype {}; use .npy or .bin", name_of(type.dtype));
  }
  if (name == metadata_key) {
    refuse(ErrorCode::argument, "the tensor is named after the file, and '{}' is reserved", name);
  }
  const std::int64_t bytes = type.shape.element_count() * size_of(type.dtype);
  Json entries;
  entries[name] = {{"dtype", code},
                   {"shape", std::vector(type.shape.begin(), type.shape.end())},
                   {"data_offsets", Json::array({0, bytes})}};
  std::string header = entries.dump();
  // Readers that map the file need the data aligned.
  header.append((8 - header.size() % 8) % 8, ' ');
  return to_little_endian(header.size(), 8) + header;
}

}  // namespace exactops::io
