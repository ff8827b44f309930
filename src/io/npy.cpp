// NumPy's .npy format, versions 1 to 3: a magic string, then a Python dict literal, then the data.
#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/npy_dtype.hpp"

namespace exactops::io {
namespace {

// NumPy's own reader stops at 10,000 bytes.
constexpr std::uint64_t max_npy_header_bytes = 1 << 20;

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

struct Header {
  std::string descr;
  Shape shape;
  bool fortran_order;
};

Header read_header(const Source& source) {
  const std::string start = read_bytes(source, std::min<std::uint64_t>(source.size, 6), "magic");
  if (!npy_magic.starts_with(start)) {
    refuse(ErrorCode::argument, "not a .npy file: it does not start with NumPy's magic string{}",
           start.starts_with("PK") ? " (it is a zip archive, as a .npz file is)" : "");
  }
  const std::string version = read_bytes(source, 2, "version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    refuse(ErrorCode::argument, "unsupported .npy version {}.{}; accepted are 1.0, 2.0 and 3.0",
           static_cast<unsigned char>(version[0]), static_cast<unsigned char>(version[1]));
  }
  const std::uint64_t length =
      from_little_endian(read_bytes(source, version[0] == 1 ? 2 : 4, "header length"));
  if (length > max_npy_header_bytes) {
    refuse(ErrorCode::argument, "the header length is {} bytes; the limit is {}", length,
           max_npy_header_bytes);
  }
  std::string header = read_bytes(source, length, "header");
  // All that is accepted is ASCII, and a message must not quote bytes that are not UTF-8.
  std::replace_if(
      header.begin(), header.end(), [](unsigned char c) { return c > 0x7F; }, '?');
  const auto entries = parse_dict(header);
  const std::string_view order = entries.at("fortran_order");
  if (order != "True" && order != "False") refuse_header("fortran_order is not True or False");
  return {std::string(unquote(entries.at("descr"))), parse_tuple(entries.at("shape")),
          order == "True"};
}

}  // namespace

std::string describe_npy(const Source& source) {
  const Header header = read_header(source);
  const std::optional<DType> dtype = dtype_of_descr(header.descr);
  return dtype ? describe({*dtype, header.shape})
               : fmt::format("{} {}", printable(header.descr), bracketed(header.shape));
}

Stored read_npy_header(const Source& source) {
  const Header header = read_header(source);
  Stored stored;
  stored.type.shape = header.shape;
  if (header.fortran_order) stored.fortran_shape = header.shape;
  apply_descr(stored, header.descr, source.suffix);
  stored.offset = static_cast<std::uint64_t>(source.stream.tellg());
  require_data_size(stored.type, source.size - stored.offset);
  return stored;
}

std::string npy_header(const TensorType& type) {
  std::string dict =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  descr_of(type.dtype), join(type.shape), type.shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes.
  const std::size_t before = npy_magic.size() + 4;
  dict.append(63 - (before + dict.size()) % 64, ' ');
  dict += '\n';
  return fmt::format("{}{}{}{}", npy_magic, to_little_endian(1, 2),
                     to_little_endian(dict.size(), 2), dict);
}

}  // namespace exactops::io
