#include "io/npy_dtype.hpp"

#include <algorithm>
#include <array>

#include "core/dtypes.hpp"
#include "core/text.hpp"
#include "io/suffix.hpp"

namespace exactops::io {
namespace {

// In DType's order. NumPy has no bfloat16, complex32 or fp8, so they are opaque bytes to it.
// ml_dtypes saves float8_e5m2 as <f1, which we read but do not write, since NumPy cannot load it.
constexpr std::array<std::string_view, dtype_count> descrs{"|b1", "|i1", "|u1", "<i2", "<i4", "<i8",
                                                           "<f2", "<V2", "<f4", "<f8", "|V4", "<c8",
                                                           "|V1", "|V1", "|V1", "|V1"};

// A kind and a size, then the other spellings that NumPy takes for it on 64-bit Linux.
constexpr std::array<std::string_view, 16> spellings{"b1 ? bool bool_",
                                                     "i1 b int8 byte",
                                                     "u1 B uint8 ubyte",
                                                     "i2 h int16 short",
                                                     "u2 H uint16 ushort",
                                                     "i4 i int32 intc",
                                                     "u4 I uint32 uintc",
                                                     "i8 l q n p int64 int int_ intp long longlong",
                                                     "u8 L Q N P uint64 uint uintp ulong ulonglong",
                                                     "f2 e float16 half",
                                                     "f4 f float32 single",
                                                     "f8 d float64 float double",
                                                     "c8 F complex64 csingle",
                                                     "c16 D complex128 complex cdouble",
                                                     "V2 bfloat16",
                                                     "c4 complex32"};

struct Descr {
  bool big_endian;
  char kind;
  // Nothing for a structured dtype, or a name that we do not know.
  std::optional<std::int64_t> size;
};

Descr parse_descr(std::string_view text) {
  const bool big_endian = text.starts_with('>');
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  for (const std::string_view line : spellings) {
    const auto names = split(line, " ");
    if (std::find(names.begin(), names.end(), text) != names.end()) text = names.front();
  }
  if (text.empty()) return {big_endian, '\0', std::nullopt};
  return {big_endian, text.front(), parse_number<std::int64_t>(text.substr(1))};
}

// ml_dtypes saves its complex32 as W4 in version 0.6, and as c4 in 0.7.
bool is_complex32(const Descr& descr) {
  return descr.size == 4 && (descr.kind == 'W' || descr.kind == 'c');
}

// An object is pickled, a character takes four bytes, and a record's byte order is its fields'.
bool is_plain_bytes(std::string_view text, const Descr& descr) {
  if (descr.kind == 'O' || descr.kind == 'U' || text == "object") return false;
  return descr.size ||
         (text.find('>') == std::string_view::npos && text.find("|O") == std::string_view::npos);
}

std::optional<Ambiguity> ambiguity_of(std::string_view text) {
  // NumPy itself writes opaque bytes with |, and ml_dtypes' types with <.
  if (text == "<V4") {
    return Ambiguity{{DType::complex32},
                     "the dtype '<V4' is ambiguous: ml_dtypes saves pairs of bfloat16 that way, "
                     "which we do not read. If it holds pairs of float16, add @complex32 to the "
                     "file's name"};
  }
  const Descr descr = parse_descr(text);
  if (descr.kind != 'V' || descr.size != 1) return std::nullopt;
  std::vector<DType> dtypes(fp8_dtypes.begin(), fp8_dtypes.end());
  if (text.starts_with('<')) std::erase(dtypes, DType::float8_e5m2);
  return Ambiguity{dtypes,
                   fmt::format("the dtype '{}' does not say which 8-bit type it is; add one "
                               "of @{} to the file's name",
                               printable(text), join(dtypes, name_of, ", @"))};
}

}  // namespace

std::string_view descr_of(DType dtype) { return descrs[index_of(dtype)]; }

std::optional<DType> dtype_of_descr(std::string_view text) {
  if (ambiguity_of(text)) return std::nullopt;
  const Descr descr = parse_descr(text);
  if (is_complex32(descr)) return DType::complex32;
  if (descr.kind == 'f' && descr.size == 1) return DType::float8_e5m2;
  for (const DType dtype : all_dtypes) {
    if (descr_of(dtype)[1] == descr.kind && descr.size == size_of(dtype)) return dtype;
  }
  return std::nullopt;
}

void apply_descr(Stored& stored, std::string_view text, std::optional<std::string_view> suffix) {
  const Descr descr = parse_descr(text);
  if (suffix && is_plain_bytes(text, descr)) {
    apply_type_suffix(stored, *suffix, text, descr.size);
  } else if (const std::optional<Ambiguity> ambiguity = ambiguity_of(text)) {
    stored.type.dtype = ambiguity->dtypes.front();
    stored.ambiguity = ambiguity;
  } else if (const std::optional<DType> dtype = dtype_of_descr(text)) {
    stored.type.dtype = *dtype;
  } else {
    refuse(ErrorCode::dtype, "unsupported dtype '{}'{}; accepted are {}", printable(text),
           descr.size == 2 && is_plain_bytes(text, descr)
               ? " (if it holds bfloat16, add @bfloat16 to the file's name)"
               : "",
           dtype_names());
  }
  if (descr.big_endian) {
    const DType dtype = stored.type.dtype;
    const bool is_number = std::string_view("biuf").find(descr.kind) != std::string_view::npos;
    const bool is_complex = descr.kind == 'c' || descr.kind == 'W';
    stored.big_endian_word = is_complex  ? std::max<std::int64_t>(size_of(dtype) / 2, 1)
                             : is_number ? size_of(dtype)
                                         : info(dtype).part_size;
  }
}

}  // namespace exactops::io
