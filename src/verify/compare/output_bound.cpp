#include "verify/compare/output_bound.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/erase.hpp"
#include "core/float_state.hpp"
#include "core/validate.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/generate/prefill.hpp"
#include "verify/operators/real_results.hpp"
#include "verify/rounding/reference_bounds.hpp"
#include "verify/signature/golden.hpp"

namespace exactops::verify {
namespace {

constexpr double inexcusable = std::numeric_limits<double>::infinity();

// Calls visit(part, error) for each part of a sample that differs from the expected one.
template <class CentreOf, class Visit>
void for_each_error(const ElementType& type, const Sample& sample, CentreOf centre_of,
                    Visit visit) {
  // A bool has no third value to mark an element with.
  const bool is_unwritten = type.dtype != DType::boolean &&
                            (sample.actual == prefill_for(type, sample.expected) ||
                             (type.is_float() && sample.actual == unwritten_marker(type)));
  for (int part = 0; part < type.parts; ++part) {
    const Bits actual = type.part(sample.actual, part);
    if (!is_unwritten && type.same_value(actual, type.part(sample.expected, part))) continue;
    visit(part, is_unwritten ? inexcusable : error_before_rounding(type, centre_of(part), actual));
  }
}

Bound probe_until_inside(const Comparison& comparison, Steps steps) {
  Prober& prober = prober_of(*comparison.golden, steps);
  const ErrorModel& model = prober.model(comparison.output_index);
  struct Outlier {
    std::size_t part;
    double error;
  };
  const auto is_inside = [&](const Outlier& each) { return each.error <= model.radius(each.part); };
  std::vector<Outlier> outliers;
  all_differences(comparison, [&](const Sample& sample) {
    const auto number = [&](int part) {
      return static_cast<std::size_t>(sample.index * comparison.type.parts + part);
    };
    for_each_error(
        comparison.type, sample, [&](int part) { return model.centres()[number(part)]; },
        [&](int part, double error) {
          // No probe can excuse an infinite error.
          const Outlier outlier{number(part), error};
          if (error < inexcusable && !is_inside(outlier)) outliers.push_back(outlier);
        });
    return true;
  });
  while (!outliers.empty() && prober.probe_further()) erase_where(outliers, is_inside);
  return model.bound();
}

}  // namespace

bool OutputBound::applies_to(const Comparison& comparison) {
  const Signature& signature = *comparison.signature;
  if (signature.outputs[comparison.output_index].ties_in) return false;
  return !signature.is_library() || (signature.is_elementwise && comparison.type.is_float());
}

OutputBound::OutputBound(const Comparison& comparison, Steps steps)
    : comparison_(comparison), precision_(steps, comparison.type.dtype == DType::float64) {
  if (comparison.signature->is_library()) return;
  const DefaultFloatState float_state;
  const GoldenPtr& golden = comparison.golden;
  if (golden && golden->bound) {
    if (parse_tolerance(golden->bound_tolerance, comparison.type.dtype, true).steps != steps) {
      refuse(ErrorCode::argument,
             "the stored bounds are those of the tolerance '{}'. For other steps, write the suite "
             "again with that tolerance as accept",
             golden->bound_tolerance);
    }
    require_type("the stored bound", type_of(*golden->bound),
                 Bound::type_for(type_of(comparison.actual)));
    bound_.emplace(golden->bound);
  } else if (golden && golden->call) {
    bound_ = probe_until_inside(comparison, steps);
  } else {
    refuse(ErrorCode::argument,
           "accept 'rounding' calls the reference {} to find each element's bound, and here there "
           "is only its result. Write the suite with accept=\"rounding\", which stores the bounds",
           comparison.signature->name);
  }
}

ElementBound OutputBound::at(const Sample& sample, int part) const {
  if (bound_) return bound_->at(sample.index * comparison_.type.parts + part);
  const RealResult result =
      real_result(comparison_.signature->operation.op, comparison_.operand_types, sample, part);
  // One step error for the result, and two for its operands, as a probed bound has.
  const double error = precision_.step_error * (3 * result.size_of_terms + precision_.least_normal);
  return {result.value, std::isfinite(error) ? error + precision_.narrow_underflow : 0};
}

std::pair<double, int> OutputBound::worst_part(const Sample& sample) const {
  std::pair<double, int> worst{0, 0};
  for_each_error(
      comparison_.type, sample, [&](int part) { return at(sample, part).centre; },
      [&](int part, double error) {
        const double radius = at(sample, part).radius;
        if (error == 0) return;
        worst = std::max(worst,
                         {radius > 0 && error < inexcusable ? error / radius : inexcusable, part});
      });
  return worst;
}

double OutputBound::share(const Sample& sample) const { return worst_part(sample).first; }

ElementBound OutputBound::deciding_bound(const Sample& sample) const {
  return at(sample, worst_part(sample).second);
}

void OutputBound::add_elements(const ChunkReader& reader, BoundFigures& figures) const {
  const ElementType& type = comparison_.type;
  // A result near zero is tested well enough by a bound that is small beside the other results.
  const double mean = bound_ ? bound_->typical_size() : 0;
  const double typical = mean > 0 ? std::min(mean, 1.0) : 1;
  for (std::int64_t i = 0; i < reader.size(); ++i) {
    const Sample sample = reader.sample(i);
    double ulps = 0;
    bool is_untested = false;
    for (int part = 0; part < type.parts; ++part) {
      const Bits expected = type.part(sample.expected, part);
      if (type.is_float() && !type.format.is_finite(expected)) continue;
      const auto [centre, radius] = at(sample, part);
      const double own = radius / ulp_at(type, expected);
      ulps = std::max(ulps, own);
      is_untested |= own > 1 && radius > std::max(std::abs(centre), typical) / 2;
    }
    figures.add_element(ulps, is_untested);
  }
}

}  // namespace exactops::verify
