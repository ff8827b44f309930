// The safetensors format: a length, a JSON object with an entry for each tensor, then the data.
#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include <nlohmann/json.hpp>

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"

namespace exactops::io {
namespace {

using Json = nlohmann::json;

// The format's own limit.
constexpr std::uint64_t max_header_bytes = 100'000'000;
constexpr std::string_view metadata_key = "__metadata__";

// In DType's order. The format has no complex32.
constexpr std::array<std::string_view, dtype_count> codes{
    "BOOL", "I8", "U8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64", "", "C64"};

struct Entry {
  std::string dtype;
  std::vector<std::int64_t> shape;
  std::int64_t begin;
  std::int64_t end;
};
using Entries = std::map<std::string, Entry, std::less<>>;

std::vector<std::int64_t> sizes_at(const Json& entry, const char* key, const std::string& name) {
  const auto is_size = [](const Json& value) {
    return value.is_number_unsigned() && value.get<std::uint64_t>() <= magnitude(max_bytes);
  };
  const auto list = entry.find(key);
  if (list == entry.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_size)) {
    refuse(ErrorCode::argument, "tensor '{}' needs '{}' as a list of whole numbers from 0 to {}",
           printable(name), key, max_bytes);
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
      refuse(ErrorCode::argument, "the tensor name '{}' is ambiguous: it occurs twice",
             printable(name));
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

const Entries::value_type& choose(const Entries& entries, std::optional<std::string_view> name) {
  if (entries.empty()) refuse(ErrorCode::argument, "the file holds no tensor");
  if (!name && entries.size() == 1) return *entries.begin();
  if (const auto found = name ? entries.find(*name) : entries.end(); found != entries.end()) {
    return *found;
  }
  std::vector<std::string> names;
  for (auto each = entries.begin(); each != entries.end() && names.size() < 8; ++each) {
    names.push_back(printable(each->first));
  }
  if (names.size() < entries.size()) names.emplace_back("...");
  refuse(
      ErrorCode::argument, "{}; add @NAME with one of its {} tensor names: {}",
      name ? fmt::format("no tensor is named '{}'", *name) : "which tensor is meant is ambiguous",
      entries.size(), join(names));
}

}  // namespace

Stored read_safetensors_header(const Source& source) {
  const std::uint64_t length = from_little_endian(read_bytes(source, 8, "header length"));
  if (length > max_header_bytes) {
    refuse(ErrorCode::argument,
           "not a safetensors file: its header length is {} bytes, and the limit is {}", length,
           max_header_bytes);
  }
  const Entries entries = parse_entries(read_bytes(source, length, "header"));
  require_tiling(entries, source.size - 8 - length);
  const auto& [name, entry] = choose(entries, source.suffix);

  const auto* const code = std::find(codes.begin(), codes.end(), entry.dtype);
  if (code == codes.end() || code->empty()) {
    refuse(ErrorCode::dtype,
           "tensor '{}' has the unsupported dtype '{}'; accepted are BOOL, I8, U8, I16, I32, I64, "
           "F16, BF16, F32, F64 and C64",
           printable(name), printable(entry.dtype));
  }
  const Stored stored{{static_cast<DType>(code - codes.begin()), entry.shape},
                      8 + length + magnitude(entry.begin)};
  require_data_size(stored.type, magnitude(entry.end - entry.begin));
  return stored;
}

std::string safetensors_header(const TensorType& type, const std::string& name) {
  const std::string_view code = codes[index_of(type.dtype)];
  if (code.empty()) {
    refuse(ErrorCode::dtype, "safetensors has no dtype {}; use .npy or .bin", name_of(type.dtype));
  }
  if (name == metadata_key) {
    refuse(ErrorCode::argument, "the tensor is named after the file, and '{}' is reserved", name);
  }
  const std::int64_t bytes = count_of(type) * size_of(type.dtype);
  Json entries;
  entries[name] = {{"dtype", code},
                   {"shape", std::vector(type.shape.begin(), type.shape.end())},
                   {"data_offsets", Json::array({0, bytes})}};
  std::string header = entries.dump(-1, ' ', false, Json::error_handler_t::replace);
  // Readers that map the file need the data aligned.
  header.append((8 - header.size() % 8) % 8, ' ');
  return to_little_endian(header.size(), 8) + header;
}

}  // namespace exactops::io
