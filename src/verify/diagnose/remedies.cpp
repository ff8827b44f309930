#include "verify/diagnose/remedies.hpp"

#include <algorithm>
#include <cmath>

#include "verify/base/wording.hpp"
#include "verify/cases/case_list.hpp"
#include "verify/diagnose/failed_outputs.hpp"
#include "verify/diagnose/rounding_remedies.hpp"

namespace exactops::verify {
namespace {

// A larger error is no longer a matter of rounding.
constexpr std::uint64_t most_ulps = 16;

// The errors of a failed sweep: small ones, and large ones that narrower data would leave out.
class ErrorSizes {
 public:
  // False if the output has a large error that no narrower data may leave out.
  bool add(const Comparison& comparison, const Comparator& comparator, const std::string& id) {
    ChunkReader reader(comparison);
    const ElementType type = comparison.type;
    for (std::int64_t chunk = 0; chunk < comparison.chunks.count(); ++chunk) {
      reader.move_to(chunk);
      Places places = find_mismatches(comparator, reader);
      keep_rejected(comparator, reader, places);
      for (const std::int32_t i : places) {
        const Bits expected = type.load(reader.expected(), i);
        const Bits actual = type.load(reader.actual(), i);
        const Distance apart = distance(type, expected, actual);
        if (!type.is_float() || !apart.is_within(most_ulps)) {
          if (add_large(comparison, reader.sample(i))) continue;
          return false;
        }
        for (int part = 0; part < type.parts; ++part)
          sides_.add(type, type.part(expected, part), type.part(actual, part));
        if (ulps && apart.ulps <= *ulps) continue;
        ulps = apart.ulps;
        worst = locate(comparison, reader.sample(i), id);
      }
    }
    return true;
  }

  [[nodiscard]] bool are_two_sided() const { return sides_.are_two_sided(); }

  // The value of the option `data` that leaves out every large error, or empty if there is none.
  std::string_view data;
  // Of the small errors: the largest, and a sentence on where it lies.
  std::optional<std::uint64_t> ulps;
  std::string worst;

 private:
  bool add_large(const Comparison& comparison, const Sample& sample) {
    const ElementType& type = comparison.type;
    bool has_special = type.is_special(sample.expected);
    double largest_operand = 0;
    for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
      const ElementType& own = comparison.operand_types[k];
      has_special |= own.is_special(sample.inputs[k]);
      if (!own.is_float()) continue;
      largest_operand =
          std::max(largest_operand, std::abs(own.to_double(own.part(sample.inputs[k], 0))));
    }
    if (has_special) {
      if (data.empty()) data = "finite";
      return true;
    }
    // What is left must be an overflow in a step. That takes an operand above 88.7, where float32
    // exp overflows, and gives an infinity, a NaN, or a zero in place of a tiny quotient.
    const bool has_vanished = type.is_float() && type.is_zero(sample.actual) &&
                              std::abs(type.to_double(type.part(sample.expected, 0))) < 0x1p-63;
    data = "ordinary";
    return largest_operand > std::log(std::numeric_limits<float>::max()) &&
           (!type.is_finite(sample.actual) || has_vanished);
  }

  static std::string locate(const Comparison& comparison, const Sample& sample,
                            const std::string& id) {
    if (id.empty()) return "";
    std::vector<std::string> operands;
    for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
      operands.push_back(fmt::format("{} {}", comparison.signature->operand_name(k),
                                     comparison.operand_types[k].decimal(sample.inputs[k])));
    }
    return fmt::format("The worst result is {}, where {} is right{}{}, in {}.",
                       comparison.type.decimal(sample.actual),
                       comparison.type.decimal(sample.expected), operands.empty() ? "" : ", at ",
                       listed(operands, "and"), id);
  }

  Sides sides_;
};

class Advisor {
 public:
  Advisor(const CaseLog& log, const Diagnosis& diagnosis, const CaseAccess& access)
      : log_(log), diagnosis_(diagnosis), access_(access) {}

  std::vector<Remedy> run() {
    std::vector<Remedy> remedies;
    const bool is_explained = std::ranges::all_of(diagnosis_.cases, &CaseDiagnosis::is_explained);
    if (is_explained) {
      remedies.push_back({.allow = access_.options.allow});
      for (const Finding& finding : diagnosis_.findings) {
        remedies.back().allow.emplace_back(finding.cause->id);
      }
    }
    if (const std::optional<Remedy> steps = find_narrow_steps(log_, diagnosis_, access_)) {
      remedies.push_back(*steps);
      return remedies;
    }
    if (passes_by_rounding(diagnosis_, access_)) remedies.push_back({.accept = "rounding"});
    const bool may_advise = all_failed_outputs(
        diagnosis_, access_, [&](const Comparison& comparison, const Observation& seen) {
          return errors_.add(comparison, comparator_for(comparison, access_.options), seen.id);
        });
    if (!may_advise || (errors_.ulps && !errors_.are_two_sided() && errors_.ulps != 0U))
      return remedies;
    // A named cause is better advice than data that would leave it out.
    const std::optional<Remedy> remedy = errors_.data.empty() ? find_tolerance()
                                         : is_explained       ? std::nullopt
                                                              : try_narrower_data();
    if (remedy) remedies.push_back(*remedy);
    return remedies;
  }

 private:
  // Whether the tolerance of every output of every case starts with one of these.
  [[nodiscard]] bool has_tolerances(std::initializer_list<std::string_view> starts) const {
    return std::ranges::all_of(log_.observations, [&](const Observation& seen) {
      return std::ranges::all_of(seen.outputs, [&](const OutputCheck& output) {
        return std::ranges::any_of(
            starts, [&](std::string_view start) { return output.tolerance.starts_with(start); });
      });
    });
  }

  // A case that passed under `exact`, or under a tighter `ulp`, passes under the offered tolerance
  // too.
  [[nodiscard]] bool is_offer_wider() const {
    return log_.observations.size() == diagnosis_.cases.size() ||
           has_tolerances({"exact", "bits", "ulp"});
  }

  // The tightest tolerance under which every failed case passes.
  [[nodiscard]] std::optional<Remedy> find_tolerance() const {
    const Signature& signature = *diagnosis_.cases[0].observation->spec.signature;
    if (signature.copies_bits || !is_offer_wider()) return std::nullopt;
    std::vector<std::string> tolerances{"exact"};
    // In float32, divide-ulp is about the same as ulp.
    const DType dtype = diagnosis_.cases[0].observation->outputs[0].type.dtype;
    if (signature.divides && size_of(dtype) == 2 && has_tolerances({"exact"})) {
      tolerances.insert(tolerances.end(), {"divide-ulp:1", "divide-ulp:2", "divide-ulp:4"});
    }
    if (errors_.ulps != 0U) tolerances.push_back(fmt::format("ulp:{}", errors_.ulps.value_or(0)));
    for (const std::string& tolerance : tolerances) {
      if (would_pass_under(tolerance, diagnosis_, access_))
        return Remedy{.accept = tolerance, .remark = errors_.worst};
    }
    return std::nullopt;
  }

  // Narrower data makes other cases, so the kernel is called on the largest of them.
  std::optional<Remedy> try_narrower_data() try {
    KernelCaller* const caller = access_.caller;
    const SignaturePtr& signature = diagnosis_.cases[0].observation->spec.signature;
    if (caller == nullptr || access_.judges_each_alone || !signature->is_elementwise ||
        !is_offer_wider()) {
      return std::nullopt;
    }
    SweepOptions options = caller->options;
    options.data = errors_.data;
    std::vector<CaseSpec> cases = list_cases(signature, options);
    std::ranges::stable_sort(cases, std::greater(), &CaseSpec::most_elements);
    ErrorSizes narrowed = errors_;
    narrowed.data = {};
    std::int64_t tried = 0;
    std::int64_t all = 0;
    bool are_small = true;
    for (const CaseSpec& spec : cases) {
      all += spec.most_elements();
      if (spec.most_elements() > 16 * largest_experiment) continue;
      const auto seen =
          caller->call_again(spec, {}, [&](const Observation& now, const auto& outputs) {
            for (const Comparison& each : outputs) {
              are_small &= narrowed.add(each, comparator_for(each, access_.options), now.id);
            }
          });
      if (!seen) continue;
      if (!seen->has_output() || !seen->damage.empty() || !are_small || !narrowed.data.empty()) {
        return std::nullopt;
      }
      tried += spec.most_elements();
    }
    if (tried == 0 || (narrowed.ulps && !narrowed.are_two_sided())) return std::nullopt;
    const std::string share =
        tried == all ? ""
                     : fmt::format("That data makes other cases, of whose results {}% were tried. ",
                                   100 * tried / all);
    return Remedy{.accept = narrowed.ulps ? fmt::format("ulp:{}", *narrowed.ulps) : "",
                  .data = options.data,
                  .remark = share + narrowed.worst};
  } catch (const Error&) {
    // That sweep would be refused, as when a reference has no finite results.
    return std::nullopt;
  }

  const CaseLog& log_;
  const Diagnosis& diagnosis_;
  const CaseAccess& access_;
  ErrorSizes errors_;
};

}  // namespace

std::vector<Remedy> find_remedies(const CaseLog& log, const Diagnosis& diagnosis,
                                  const CaseAccess& access) {
  const auto is_arithmetic = [](const Finding& finding) {
    return finding.cause != nullptr ? finding.cause->kind == Cause::Kind::arithmetic
                                    : finding.error.empty();
  };
  // Nothing can be promised of cases that did not run. And a misreading of the operator, or data in
  // the wrong place, is to be fixed and not tolerated.
  if (diagnosis.findings.empty() || !diagnosis.cases[0].observation->failed() ||
      !log.interruptions.empty() || !std::ranges::all_of(diagnosis.findings, is_arithmetic)) {
    return {};
  }
  return Advisor(log, diagnosis, access).run();
}

}  // namespace exactops::verify
