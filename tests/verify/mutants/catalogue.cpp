#include "catalogue.hpp"

#include <exactops/verify/reference.hpp>

#include "core/text.hpp"
#include "verify/operators/operations.hpp"

namespace exactops::testing {
namespace {

using enum DType;
using verify::Operator;

constexpr verify::Operation mul{Operator::mul};
constexpr verify::Operation inv{Operator::inv};
constexpr verify::Operation atan_grad{Operator::atan_grad};
constexpr verify::Operation gather{Operator::interleaved_mrope};
constexpr verify::Operation eye{Operator::eye};
constexpr verify::Operation eye_diagonal{Operator::eye_diagonal};

struct Row {
  verify::Operation operation;
  std::array<DType, 2> dtypes;
  // Each is a list with spaces between.
  std::string_view bugs;
  std::string_view causes;
  std::string_view layout = "contiguous";
  std::string_view consequences{};
};

constexpr std::array<DType, 2> of(DType dtype) { return {dtype, dtype}; }

constexpr Row rows[]{
    {inv, of(float32), "skips-the-partial-tile", "unwritten"},
    {atan_grad, of(float16), "share-rounds-down", "unwritten"},
    {inv, of(int32), "skips-the-last-element", "unwritten"},
    {mul, of(boolean), "skips-the-last-element", "unwritten"},
    {mul, of(int8), "skips-the-partial-block", "unwritten"},
    {inv, of(bfloat16), "idle-below-one-element-a-core", "unwritten"},
    {atan_grad, of(float32), "does-not-drain-the-pipeline", "unwritten"},
    {inv, of(float32), "counts-tiles-in-8-bits", "unwritten"},
    {inv, of(float16), "takes-a-full-last-tile-for-empty", "unwritten"},
    {atan_grad, of(float32), "rank-0-has-no-elements", "unwritten"},
    {inv, of(int32), "stores-no-zeros", "unwritten"},
    {mul, of(int32), "takes-a-count-for-bytes", "unwritten"},

    {mul, of(float16), "stores-whole-blocks", "out-of-bounds-write"},
    {inv, of(float32), "stores-whole-tiles", "out-of-bounds-write"},
    {inv, of(int32), "mask-is-off-by-one", "out-of-bounds-write"},
    {atan_grad, of(bfloat16), "one-tile-even-if-empty", "out-of-bounds-write"},
    {inv, of(float32), "clears-the-padding", "out-of-bounds-write", "padded"},
    {atan_grad, of(float32), "squares-y-in-place", "input-modified"},
    {inv, of(float16), "pads-the-tail-in-its-input", "input-modified"},

    {inv, of(float32), "rereads-its-first-tile", "misplaced"},
    {inv, of(int32), "rereads-its-first-tile", "misplaced"},
    {atan_grad, of(float32), "forgets-the-core-in-one-input", "misplaced"},
    {mul, of(float16), "computes-on-a-stale-buffer", "misplaced"},
    {inv, of(bfloat16), "wraps-its-index-at-2^16", "misplaced"},
    {mul, of(int16), "aligns-each-row-down", "misplaced"},
    {atan_grad, of(float16), "aligns-its-input-down", "misplaced", "offset"},
    {inv, of(float32), "loads-the-tail-as-a-whole-tile", "misplaced"},

    {mul, of(float32), "aligns-shapes-on-the-left", "wrong-strides"},
    {inv, of(float32), "stores-transposed", "wrong-strides"},
    {atan_grad, of(float32), "takes-its-input-as-dense", "wrong-strides", "padded"},
    {inv, of(float16), "takes-its-input-as-dense", "wrong-strides", "expanded"},
    {inv, of(float32), "takes-its-output-as-dense", "wrong-strides", "strided"},
    {mul, of(bfloat16), "broadcasts-only-b", "wrong-strides"},
    {mul, of(int32), "broadcasts-by-modulo", "wrong-strides"},
    {atan_grad, of(float32), "shares-the-first-strides", "wrong-strides", "transposed"},
    {inv, of(float32), "drops-the-signs-of-strides", "wrong-strides", "reversed"},
    {mul, of(float32), "knows-only-four-axes", "wrong-strides"},
    {atan_grad, of(float32), "clears-the-output-first", "", "in-place"},
    {inv, of(float32), "recomputes-a-whole-last-block", "", "in-place", "unwritten"},

    {mul, of(float32), "flush-subnormals", "flush-subnormals"},
    {inv, of(bfloat16), "flush-inputs", "flush-subnormals"},
    {atan_grad, of(float32), "tail:flush-results", "flush-subnormals"},
    {atan_grad, of(float32), "fused-multiply-add", "fused-multiply-add"},
    {mul, of(complex64), "tail:fused-multiply-add", "fused-multiply-add"},
    {atan_grad, of(float32), "reciprocal-multiply", "reciprocal-multiply"},
    {atan_grad, of(float16), "reciprocal-multiply", "reciprocal-multiply"},
    {atan_grad, of(bfloat16), "reciprocal-multiply", "reciprocal-multiply"},
    {atan_grad, of(float16), "narrow-intermediates", "narrow-intermediates"},
    {mul, of(complex32), "narrow-intermediates", "narrow-intermediates"},
    {atan_grad, of(float32), "wide-intermediates", "wide-intermediates"},
    {atan_grad, of(float16), "wide-intermediates", "wide-intermediates"},
    {inv, of(bfloat16), "truncating-cast", "truncating-cast"},
    {atan_grad, of(float16), "tail:truncating-cast", "truncating-cast"},
    {mul, of(bfloat16), "scalar:ties-away-cast", "ties-away-cast"},
    {mul, of(float16), "tail:ties-away-cast", "ties-away-cast"},
    {mul, of(float16), "saturating-cast", "saturating-cast"},
    {inv, of(float16), "saturation-mode", "saturating-cast"},
    {mul, of(int16), "saturating-integer", "saturating-integer"},
    {mul, of(float64), "ascend-float64", "ascend-float64"},
    {atan_grad, of(bfloat16), "swapped-operands", "swapped-operands"},
    {mul, {float16, float32}, "scalar:narrowed-operand", "narrowed-operand"},
    {mul, of(int32), "integer-through-float", "integer-through-float"},
    {mul, of(int64), "broadcast:integer-through-double", "integer-through-float"},
    {atan_grad, of(float32), "flush-subnormals skips-the-last-tile", "flush-subnormals unwritten"},
    {mul, of(float16), "scalar:zero-times-anything-is-zero", "zero-shortcut"},
    {mul, of(float32), "broadcast:zero-times-anything-is-zero", "zero-shortcut"},
    {mul, of(float32), "adds-zero", "lost-zero-sign"},
    {inv, of(float32), "zero-from-2^126-on", ""},
    {inv, of(float32), "one-newton-step", "approximate-divide"},
    {inv, of(int32), "tail:misses-minus-one", ""},
    {inv, of(float16), "one-bad-table-entry", ""},
    {mul, of(uint8), "one-bad-table-entry", ""},

    {gather, of(bfloat16), "swaps-h-and-w", "wrong-plane"},
    {gather, of(float32), "has-its-sections-built-in", "wrong-plane"},
    {gather, of(float16), "reads-only-the-time-plane", "wrong-plane"},
    {gather, of(float32), "forgets-the-factor-3", "wrong-plane"},
    {gather, of(int8), "bound-is-inclusive", "wrong-plane"},
    {gather, of(float32), "counts-columns-within-a-tile", "wrong-plane"},
    {gather, of(bfloat16), "chunked-sections", "chunked-sections"},
    {gather, of(float32), "ignored-section-bounds", "ignored-section-bounds"},
    {gather, of(float16), "skips-the-partial-block", "unwritten"},
    {gather, of(float32), "share-rounds-down", "unwritten"},
    {gather, of(float16), "stores-whole-blocks", "out-of-bounds-write"},
    {gather, of(float32), "forgets-the-core", "misplaced"},
    {gather, of(float32), "forgets-the-batch", "wrong-strides"},
    {gather, of(bfloat16), "takes-its-input-as-dense", "wrong-strides", "padded"},
    {gather, of(float32), "takes-its-input-as-dense", "wrong-strides", "transposed"},
    {gather, of(float16), "copies-through-a-float-register", "quieted-nan"},

    {eye, of(float32), "diagonal-only", "diagonal-only"},
    {eye, of(int16), "skips-the-partial-block", "unwritten"},
    {eye, of(float16), "stores-whole-blocks", "out-of-bounds-write"},
    {eye, of(int32), "steps-by-the-rows", "wrong-strides", "contiguous", "out-of-bounds-write"},
    {eye, of(float32), "runs-down-every-row", "", "contiguous", "out-of-bounds-write"},
    {eye, of(float32), "forgets-the-batch", ""},
    {eye, of(bfloat16), "stores-the-integer-1", ""},
    {{Operator::eye, {}, 2}, of(float32), "negates-the-offset", ""},
    {eye_diagonal, of(float16), "share-rounds-down", "unwritten"},
    {eye_diagonal, of(int32), "clears-the-output-first", ""},

    {inv, of(float32), "rereads-its-first-tile skips-the-partial-block", "misplaced unwritten"},

    // As NumPy and PyTorch do.
    {mul, {bfloat16, float32}, "scalar:narrowed-result", "narrowed-result"},
    {mul, of(complex64), "recovered-infinities", "recovered-infinities"},
    {inv, of(int32), "integer-through-float", "integer-through-float"},

    // Faults that need a certain shape or layout, as in public bug reports.
    {gather, of(bfloat16), "one-token-path-forgets-the-batch", "wrong-strides"},
    {gather, of(float16), "tile-overflows-at-widths-65-to-127", "misplaced"},
    {inv, of(float32), "tile-overflows-at-widths-65-to-127", "misplaced"},
    {atan_grad, of(float32), "second-pass-starts-at-row-0", "misplaced"},
    {eye_diagonal, of(int16), "second-pass-starts-late", "unwritten"},
    {{Operator::eye_diagonal, {}, 65537}, of(float32), "keeps-its-offset-in-16-bits", "unwritten"},
    {mul, of(float32), "takes-channels-last-as-dense", "wrong-strides", "transposed"},
    {inv, of(float32), "trusts-the-stride-of-a-unit-axis", "wrong-strides", "padded"},
    {mul, of(float32), "squares-in-its-input", "input-modified", "aliased"},
    {inv, of(float16), "loads-its-tail-unmasked", "out-of-bounds-read", "fenced"},
    {mul, of(float32), "loads-one-element-early", "out-of-bounds-read", "fenced"},
    {inv, of(float16), "keeps-offsets-in-int32", "", "far",
     "out-of-bounds-read misplaced wrong-strides"},
    {mul, of(int16), "keeps-offsets-in-uint32", "", "far", "misplaced wrong-strides"},

    // As inference runtimes and fast-math compilers do.
    {inv, of(float32), "unguarded-newton-step", "approximate-divide"},
    {atan_grad, of(float32), "unrefined-estimate", "approximate-divide"},
    {inv, of(float32), "saturates-float32", "saturating-cast"},
    {mul, of(int64), "narrow-arithmetic", "narrow-arithmetic"},
    {mul, of(float64), "narrow-arithmetic", "narrow-arithmetic"},
    {atan_grad, of(float32), "computes-in-bfloat16", "narrow-arithmetic"},
};

Names words_of(std::string_view text) {
  Names words;
  while (!text.empty()) {
    words.emplace_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
  return words;
}

verify::Reference reference_of(const OtherOperator& other) {
  const auto fill = [&other](const std::vector<ConstView>& inputs, const View& out) {
    for (std::int64_t i = 0, count = out.element_count(); i < count; ++i) {
      Operands values{};
      for (std::size_t k = 0; k < inputs.size(); ++k)
        values[k] = static_cast<const double*>(inputs[k].data())[i];
      static_cast<double*>(out.data())[i] = other.formula(values);
    }
  };
  return verify::Reference(fill, {.name = other.name,
                                  .inputs = {other.inputs.begin(), other.inputs.end()},
                                  .broadcast = other.inputs.size() > 1});
}

}  // namespace

std::string Mutant::name() const {
  return fmt::format("{} {} {} {}",
                     build.other != nullptr ? std::string_view(build.other->name)
                                            : verify::operator_info(operation.op).name,
                     join(
                         dtypes, [](DType dtype) { return name_of(dtype); }, "+"),
                     layout, join(build.bugs, std::identity(), " "));
}

verify::SweepOptions Mutant::options(std::uint64_t seed) const {
  return {.dtypes = {dtypes}, .layouts = {layout}, .seed = seed};
}

verify::SweepReport Mutant::sweep(const verify::SweepOptions& options) const {
  const auto kernel = [&](const verify::SweepCase& given) { run_kernel(given, build); };
  return build.other != nullptr ? verify::sweep(reference_of(*build.other), kernel, options)
                                : verify::sweep(operation, kernel, options);
}

bool Mutant::fails(const verify::SweepOptions& options) const {
  const Names ids = build.other != nullptr ? verify::sweep_ids(reference_of(*build.other), options)
                                           : verify::sweep_ids(operation, options);
  return std::any_of(ids.begin(), ids.end(),
                     [&](const std::string& id) { return !sweep({.ids = {id}}).passed; });
}

const std::vector<Mutant>& all_mutants() {
  static const std::vector<Mutant> mutants = [] {
    std::vector<Mutant> list;
    for (const Row& row : rows) {
      std::vector dtypes{row.dtypes[0]};
      if (row.dtypes[1] != row.dtypes[0]) dtypes.push_back(row.dtypes[1]);
      // The sweep is told nothing of the tiling, so the kernels differ in it.
      const Build build{words_of(row.bugs), std::array{8, 40, 20}[list.size() % 3],
                        row.bugs == "counts-tiles-in-8-bits"
                            ? 64
                            : std::array{256, 1024, 128, 64}[list.size() % 4]};
      list.push_back({row.operation, dtypes, build, words_of(row.causes),
                      words_of(row.consequences), std::string(row.layout)});
    }
    return list;
  }();
  return mutants;
}

}  // namespace exactops::testing
