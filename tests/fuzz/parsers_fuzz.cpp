// Feeds one input to each of our parsers. A refusal is fine; any other exception is a finding.
// tools/fuzz.sh builds and runs it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "verify/cases/case_spec.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/files/case_json.hpp"
#include "verify/signature/dimensions.hpp"
#include "verify/signature/reference_signature.hpp"

namespace exactops {
namespace {

template <class Parse>
void may_refuse(Parse parse) {
  try {
    parse();
  } catch (const Error& error) {
    if (*error.what() == '\0') std::abort();
  }
}

io::Stored read_raw_header(const io::Source& source) {
  return io::describe_raw(source, {.may_be_padded = true, .guard_bytes = 8});
}

void read_file(std::string_view bytes, std::optional<std::string_view> suffix) {
  for (const auto read_header :
       {io::read_npy_header, io::read_safetensors_header, read_raw_header}) {
    std::istringstream stream{std::string(bytes)};
    std::optional<io::Stored> stored;
    may_refuse([&] { stored = read_header({stream, bytes.size(), suffix}); });
    if (!stored) continue;
    // A header that passes promises that the data is all there, so reading it must not throw.
    const auto size = static_cast<std::uint64_t>(stored->type.shape.element_count() *
                                                 size_of(stored->type.dtype));
    if (stored->offset + size + stored->trailing_bytes > bytes.size()) std::abort();
    if (io::read_elements(stream, *stored, {}).shape() != stored->type.shape) std::abort();
  }
}

// An archive's data is checked only as it is read, so that too may be refused.
void read_npz(std::string_view bytes, std::optional<std::string_view> suffix) {
  std::istringstream stream{std::string(bytes)};
  may_refuse([&] {
    const io::NpzArray array = io::open_npz_array({stream, bytes.size(), suffix});
    io::read_elements(*array.stream, array.stored, {});
  });
}

void list_file(std::string_view bytes) {
  for (const auto list : {io::list_npz, io::list_safetensors}) {
    std::istringstream stream{std::string(bytes)};
    may_refuse([&] { list({stream, bytes.size(), {}}); });
  }
}

// What is accepted must also be accepted once we have written it again.
void read_json(std::string_view text) {
  std::optional<verify::CaseJson> description;
  may_refuse([&] { description = verify::parse_case_json(text); });
  if (description) verify::parse_case_json(to_text(*description));
  may_refuse([&] { verify::parse_suite_json(text); });
  may_refuse([&] { verify::parse_manifest(text); });
}

// The text is tried as a shape, as the limit of indices, and as the id of a signature's case.
void read_signature(std::string_view text) {
  const std::string axes(text);
  may_refuse([&] {
    const verify::SignaturePtr signature = verify::signature_of_reference(
        {}, {.inputs = {{"x", axes}, verify::Index("i", "M", axes)}, .outputs = {{"out", axes}}});
    verify::shortfall_of(*signature, verify::Binding(signature->dimensions.size(), 65537));
    verify::binding_of_shapes(*signature, {{6, 35}, {6}});
  });
  static const verify::SignaturePtr loss = verify::signature_of_reference(
      {}, {.name = "loss",
           .inputs = {{"x", "M 2*N"}, verify::Index("i", "M", "N", {-100})},
           .outputs = {{"out", "M"}},
           .scalars = {{"eps", {0.5}}}});
  std::optional<verify::CaseSpec> spec;
  may_refuse([&] { spec = verify::parse_case_id(text, loss); });
  if (spec && verify::parse_case_id(spec->id(), loss).id() != spec->id()) std::abort();
}

void read_text(std::string_view text) {
  read_signature(text);
  std::vector<std::string> names;
  may_refuse([&] { verify::parse_axes(text, names); });
  may_refuse([&] { parse_shape(text); });
  may_refuse([&] { parse_dtype(text); });
  may_refuse([&] { verify::parse_case_id(text); });
  may_refuse([&] { parse_integers(text); });  // --sections
  may_refuse([&] { verify::parse_tolerance(text, DType::float32, true); });
}

}  // namespace
}  // namespace exactops

// An input is a file's bytes. If it ends in @TEXT, it is also tried as a file with that suffix.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  exactops::read_file(input, std::nullopt);
  exactops::read_npz(input, std::nullopt);
  exactops::list_file(input);
  exactops::read_json(input);
  const std::size_t at = input.rfind('@');
  if (at == std::string_view::npos) return 0;
  exactops::read_file(input.substr(0, at), input.substr(at + 1));
  exactops::read_npz(input.substr(0, at), input.substr(at + 1));
  exactops::read_text(input.substr(at + 1));
  return 0;
}
