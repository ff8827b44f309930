// NumPy's .npy format, versions 1 to 3: a magic string, then a Python dict literal, then the data.
#include <algorithm>
#include <array>
#include <map>

#include "core/dtypes.hpp"
#include "core/text.hpp"
#include "io/formats.hpp"

namespace exactops::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
// NumPy's own reader stops at 10,000 bytes.
constexpr std::uint64_t max_header_bytes = 1 << 20;

// In DType's order. NumPy has no bfloat16 or complex32, so they are opaque bytes to it.
constexpr std::array<std::string_view, dtype_count> descriptors{
    "|b1", "|i1", "|u1", "<i2", "<i4", "<i8", "<f2", "<V2", "<f4", "<f8", "|V4", "<c8"};

[[noreturn]] void refuse_header(std::string_view cause) {
  refuse(ErrorCode::argument, "the .npy header is malformed: {}", cause);
}

// The length of the text before the first `stop` that is outside all quotes and brackets.
std::size_t length_before(std::string_view text, char stop) {
  int depth = 0;
  char quote = 0;
  std::size_t i = 0;
  for (; i < text.size() && (text[i] != stop || depth != 0 || quote != 0); ++i) {
    const char c = text[i];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else {
      depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    }
  }
  return i;
}

std::string_view unquote(std::string_view text) {
  text = trim(text);
  const bool quoted = text.size() >= 2 && text.front() == text.back() &&
                      (text.front() == '\'' || text.front() == '"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// Each key's value, as its text.
std::map<std::string_view, std::string_view> parse_dict(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') || !text.ends_with('}')) refuse_header("it is not a dict");
  text = trim(text.substr(1, text.size() - 2));
  std::map<std::string_view, std::string_view> entries;
  while (!text.empty()) {
    const std::string_view entry = text.substr(0, length_before(text, ','));
    const std::size_t colon = length_before(entry, ':');
    if (colon == entry.size() ||
        !entries.emplace(unquote(entry.substr(0, colon)), trim(entry.substr(colon + 1))).second) {
      refuse_header(fmt::format("'{}' has no value, or repeats a key", printable(entry)));
    }
    text = trim(text.substr(std::min(entry.size() + 1, text.size())));
  }
  for (const std::string_view key : {"descr", "fortran_order", "shape"}) {
    if (!entries.contains(key)) refuse_header(fmt::format("it has no '{}'", key));
  }
  return entries;
}

Shape parse_tuple(std::string_view text) {
  // Python 2 wrote long integers as 3L.
  std::string tuple(text);
  std::erase(tuple, 'L');
  const auto sizes = parse_integers(tuple);
  if (!sizes || tuple.find_first_of("xX") != std::string::npos) {
    refuse(ErrorCode::shape, "shape {} is not a tuple of sizes below 2^63", printable(text));
  }
  return *sizes;
}

void set_dtype(Stored& stored, std::string_view descriptor,
               std::optional<std::string_view> suffix) {
  const bool has_order = descriptor.find_first_of("<>|=") == 0;
  std::string_view code = descriptor.substr(has_order ? 1 : 0);
  if (code == "?") code = "b1";
  const bool is_number = code.find_first_of("biufcV") == 0;
  const std::int64_t size = is_number ? parse_number<std::int64_t>(code.substr(1)).value_or(0) : 0;
  const auto* const known =
      std::find_if(descriptors.begin(), descriptors.end(),
                   [&](std::string_view each) { return each.substr(1) == code; });
  if (suffix && size > 0) {
    stored.type.dtype = parse_dtype(*suffix);
    if (size_of(stored.type.dtype) != size) {
      refuse(ErrorCode::dtype, "cannot reinterpret dtype '{}', of {} bytes, as {}, of {}",
             printable(descriptor), size, name_of(stored.type.dtype), size_of(stored.type.dtype));
    }
  } else if (known != descriptors.end()) {
    stored.type.dtype = static_cast<DType>(known - descriptors.begin());
  } else {
    refuse(ErrorCode::dtype, "unsupported dtype '{}'{}; accepted are {}", printable(descriptor),
           code == "u2" ? " (uint16; if it holds bfloat16, add @bfloat16 to the file's name)" : "",
           dtype_names());
  }
  if (descriptor.starts_with('>')) {
    const bool two_parts = code.starts_with('c') || (code == "V4" && !suffix);
    stored.big_endian_word = std::max<std::int64_t>(two_parts ? size / 2 : size, 1);
  }
}

}  // namespace

Stored read_npy_header(const Source& source) {
  const std::string start = read_bytes(source, std::min<std::uint64_t>(source.size, 6), "magic");
  if (!magic.starts_with(start)) {
    refuse(
        ErrorCode::argument, "not a .npy file: it does not start with NumPy's magic string{}",
        start.starts_with("PK") ? " (it is a zip archive, as .npz and torch.save files are)" : "");
  }
  const std::string version = read_bytes(source, 2, "version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    refuse(ErrorCode::argument, "unsupported .npy version {}.{}; accepted are 1.0, 2.0 and 3.0",
           static_cast<unsigned char>(version[0]), static_cast<unsigned char>(version[1]));
  }
  const std::uint64_t length =
      from_little_endian(read_bytes(source, version[0] == 1 ? 2 : 4, "header length"));
  if (length > max_header_bytes) {
    refuse(ErrorCode::argument, "the header length is {} bytes; the limit is {}", length,
           max_header_bytes);
  }
  std::string header = read_bytes(source, length, "header");
  // All that is accepted is ASCII, and a message must not quote bytes that are not UTF-8.
  std::replace_if(
      header.begin(), header.end(), [](unsigned char c) { return c > 0x7F; }, '?');
  const auto entries = parse_dict(header);

  Stored stored;
  set_dtype(stored, unquote(entries.at("descr")), source.suffix);
  stored.type.shape = parse_tuple(entries.at("shape"));
  const std::string_view order = entries.at("fortran_order");
  if (order != "True" && order != "False") refuse_header("fortran_order is not True or False");
  stored.fortran_order = order == "True";
  stored.offset = static_cast<std::uint64_t>(source.stream.tellg());
  require_data_size(stored.type, source.size - stored.offset);
  return stored;
}

std::string npy_header(const TensorType& type) {
  std::string dict = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 descriptors[index_of(type.dtype)], join(type.shape),
                                 type.shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes.
  const std::size_t before = magic.size() + 4;
  dict.append(63 - (before + dict.size()) % 64, ' ');
  dict += '\n';
  return fmt::format("{}{}{}{}", magic, to_little_endian(1, 2), to_little_endian(dict.size(), 2),
                     dict);
}

}  // namespace exactops::io
