#include "verify/diagnose/conditions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <set>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

using Specs = std::vector<const CaseSpec*>;

struct Condition {
  // As in "only where N is above 1,024".
  std::string phrase;
  std::function<bool(const CaseSpec&)> holds;
  // Changes a case as little as it can, so that the condition no longer holds.
  std::function<void(CaseSpec&)> leave;
  // Changes a case so that the condition only just holds.
  std::function<void(CaseSpec&)> approach = [](CaseSpec&) {};
};

// Each proposal is the narrowest of its kind that could hold for all of the failing cases.
using Conditions = std::vector<Condition>;

void propose_for_rows(const Specs& failing, Conditions& all) {
  std::set<RowKind> kinds;
  for (const CaseSpec* spec : failing) kinds.insert(spec->rows);
  if (kinds.contains(RowKind::normal)) return;
  std::vector<std::string_view> phrases;
  // Mixed rows hold each of the kinds before `masked`.
  const bool implies_mixed = *kinds.begin() < RowKind::masked;
  for (const RowKind kind : kinds) {
    if (kind != RowKind::mixed || !implies_mixed) phrases.push_back(names_of(kind).phrase);
  }
  all.push_back({"only on " + listed(phrases, "or"),
                 [=](const CaseSpec& spec) { return kinds.contains(spec.rows); },
                 [](CaseSpec& spec) { spec.rows = RowKind::normal; }});
}

void propose_for_sentinels(const Specs& failing, Conditions& all) {
  if (!failing[0]->sentinel) return;
  const std::size_t input = failing[0]->sentinel->input;
  std::set<std::int64_t> values;
  for (const CaseSpec* spec : failing) {
    if (spec->sentinel) values.insert(spec->sentinel->value);
  }
  all.push_back(
      {fmt::format("only where {} holds {}", failing[0]->signature->inputs[input].name,
                   join(
                       values, [](std::int64_t value) { return std::to_string(value); }, " or ")),
       [=](const CaseSpec& spec) {
         return spec.sentinel && spec.sentinel->input == input &&
                values.contains(spec.sentinel->value);
       },
       [](CaseSpec& spec) { spec.sentinel.reset(); }});
}

void propose_for_scalar(const Specs& failing, std::size_t k, Conditions& all) {
  const ScalarParameter& scalar = failing[0]->signature->scalars[k];
  std::vector<std::string> texts;
  std::vector<Scalar> spared;
  for (const Scalar& value : scalar.values) {
    const auto has_it = [&](const CaseSpec* spec) { return spec->scalars[k] == value; };
    if (std::ranges::any_of(failing, has_it)) {
      texts.push_back(scalar_text(value));
    } else {
      spared.push_back(value);
    }
  }
  if (spared.empty()) return;
  all.push_back(
      {fmt::format("only where {} is {}", scalar.name, listed(texts, "or")),
       [=](const CaseSpec& spec) { return std::ranges::count(spared, spec.scalars[k]) == 0; },
       [=](CaseSpec& spec) { spec.scalars[k] = spared[spec.seed % spared.size()]; }});
}

void propose_for_layout(const Specs& failing, std::size_t tensor, Conditions& all) {
  std::set<Layout> layouts;
  for (const CaseSpec* spec : failing) layouts.insert(spec->layout);
  std::vector<std::string_view> names;
  for (const Layout layout : layouts) names.push_back(name_of(layout));
  all.push_back({fmt::format("only where {} has the layout {}",
                             failing[0]->signature->tensor(tensor).name, listed(names, "or")),
                 [=](const CaseSpec& spec) {
                   return layouts.contains(spec.layout) && spec.placement(tensor).has_value();
                 },
                 [](CaseSpec& spec) {
                   spec.layout = Layout::contiguous;
                   spec.target.reset();
                 },
                 [=](CaseSpec& spec) { spec.target = tensor; }});
}

void propose_for_dimension(const Specs& failing, std::size_t k, Conditions& all) {
  const NamedDimension& dimension = failing[0]->signature->dimensions[k];
  std::set<std::int64_t> sizes;
  for (const CaseSpec* spec : failing) sizes.insert(spec->binding[k]);
  const auto where = [&](const std::string& what) {
    return fmt::format("only where {} is {}", dimension.name, what);
  };
  const auto set_to = [k](std::int64_t size) {
    return [=](CaseSpec& spec) { spec.binding[k] = size; };
  };
  const std::int64_t least = *sizes.begin();
  const std::int64_t most = *sizes.rbegin();
  if (const std::int64_t number = dimension.number_of(least); number > 0) {
    const std::int64_t limit = dimension.size_at(number - 1);
    all.push_back({where("above " + grouped(limit)),
                   [=](const CaseSpec& spec) { return spec.binding[k] > limit; }, set_to(limit),
                   set_to(least)});
  }
  if (const std::int64_t number = dimension.number_of(most); number + 1 < dimension.count()) {
    const std::int64_t limit = dimension.size_at(number + 1);
    all.push_back({where("below " + grouped(limit)),
                   [=](const CaseSpec& spec) { return spec.binding[k] < limit; }, set_to(limit),
                   set_to(most)});
  }
  all.push_back(
      {where("not a power of two"),
       [=](const CaseSpec& spec) { return !std::has_single_bit(magnitude(spec.binding[k])); },
       [=](CaseSpec& spec) {
         spec.binding[k] = static_cast<std::int64_t>(std::bit_ceil(magnitude(spec.binding[k])));
       }});
  std::int64_t block = 2;
  for (const std::int64_t size : sizes) block = std::max(block, 2 * (size & -size));
  all.push_back({where(block == 2 ? "odd" : "not a multiple of " + grouped(block)),
                 [=](const CaseSpec& spec) { return spec.binding[k] % block != 0; },
                 // Past the first block, so that this is no mere limit on the size.
                 [=](CaseSpec& spec) { spec.binding[k] = (spec.binding[k] / block + 2) * block; },
                 [=](CaseSpec& spec) { spec.binding[k] += block; }});
}

void propose_for_pair(const Signature& signature, std::size_t a, std::size_t b, Conditions& all) {
  const std::string& first = signature.dimensions[a].name;
  const std::string& second = signature.dimensions[b].name;
  const auto make_equal = [=](CaseSpec& spec) {
    spec.binding[a] = spec.binding[b] = std::max(spec.binding[a], spec.binding[b]);
  };
  if (a < b) {
    all.push_back({fmt::format("only where {} and {} differ", first, second),
                   [=](const CaseSpec& spec) { return spec.binding[a] != spec.binding[b]; },
                   make_equal});
  }
  all.push_back({fmt::format("only where {} is above {}", first, second),
                 [=](const CaseSpec& spec) { return spec.binding[a] > spec.binding[b]; },
                 make_equal, [=](CaseSpec& spec) { spec.binding[a] = spec.binding[b] + 1; }});
}

// Those that hold for every failing case.
Conditions propose_conditions(const Specs& failing) {
  const Signature& signature = *failing[0]->signature;
  Conditions all;
  propose_for_rows(failing, all);
  propose_for_sentinels(failing, all);
  for (std::size_t k = 0; k < signature.scalars.size(); ++k) propose_for_scalar(failing, k, all);
  for (std::size_t k = 0; k < signature.tensor_count(); ++k) propose_for_layout(failing, k, all);
  const std::size_t dimensions = signature.dimensions.size();
  for (std::size_t k = 0; k < dimensions; ++k) propose_for_dimension(failing, k, all);
  for (std::size_t a = 0; a < dimensions; ++a) {
    for (std::size_t b = 0; b < dimensions; ++b) {
      if (a != b) propose_for_pair(signature, a, b, all);
    }
  }
  std::erase_if(all, [&](const Condition& condition) {
    return !std::ranges::all_of(failing, [&](const CaseSpec* x) { return condition.holds(*x); });
  });
  return all;
}

class ConditionSearch {
 public:
  explicit ConditionSearch(KernelCaller& caller) : caller_(&caller) {
    for (const Observation& seen : caller.log.observations) {
      if (!seen.failed()) passing_.push_back(&seen.spec);
    }
  }

  // Adds the condition that clears the most passing cases, for as long as one is confirmed.
  void narrow_to(const Specs& failing) {
    Conditions open = propose_conditions(failing);
    const auto tries = static_cast<double>(open.size());
    while (!open.empty()) {
      const auto best = std::ranges::max_element(
          open, {}, [&](const Condition& each) { return bits_for(each, failing); });
      if (!is_significant(bits_for(*best, failing), tries)) return;
      if (is_confirmed(*best, failing)) {
        std::erase_if(passing_, [&](const CaseSpec* spec) { return !best->holds(*spec); });
        found.push_back(*best);
      }
      open.erase(best);
    }
  }

  Conditions found;

 private:
  [[nodiscard]] double bits_for(const Condition& condition, const Specs& failing) const {
    const auto meets = [&](const CaseSpec* spec) { return condition.holds(*spec); };
    return bits_of_shared_feature(std::ssize(failing), std::ssize(passing_),
                                  std::ranges::count_if(passing_, meets));
  }

  // Returns nothing if the changed case may not be run, or breaks a condition that was found
  // earlier.
  [[nodiscard]] std::optional<CaseSpec> changed(
      const CaseSpec& spec, const std::function<void(CaseSpec&)>& change) const {
    std::optional<CaseSpec> other = spec;
    change(*other);
    if (other->binding != spec.binding) other = caller_->resized(*other, other->binding);
    const auto is_met = [&](const Condition& each) { return each.holds(*other); };
    const bool may_run = other && other->has_its_layout() &&
                         other->most_elements() <= largest_experiment &&
                         std::ranges::all_of(found, is_met);
    return may_run ? other : std::nullopt;
  }

  // Each new pair of cases makes two predictions. The one that meets the condition may pass for
  // lack of the right values, but the other must never fail.
  [[nodiscard]] bool is_confirmed(const Condition& condition, const Specs& failing) const {
    std::vector<CaseSpec> usable;
    for (const CaseSpec* spec : failing) {
      const std::optional<CaseSpec> inside = changed(*spec, condition.approach);
      if (inside && condition.holds(*inside) && changed(*inside, condition.leave))
        usable.push_back(*inside);
    }
    // The smallest cases of a sweep are much alike, and the largest are slow.
    const std::size_t step = usable.size() / (2 * significant_count) + 1;
    int predictions = 0;
    for (std::size_t i = 0; i < significant_count && !usable.empty(); ++i) {
      CaseSpec inside = usable[i * step % usable.size()];
      inside.seed += i + 1;
      const std::optional<CaseSpec> outside = changed(inside, condition.leave);
      if (!outside || caller_->fails_again(inside) != true) continue;
      const std::optional<bool> fails_outside = caller_->fails_again(*outside);
      if (fails_outside == true) return false;
      predictions += fails_outside ? 2 : 0;
      if (is_significant(predictions)) return true;
    }
    return false;
  }

  KernelCaller* caller_;
  // Those that meet all of the conditions that were found.
  Specs passing_;
};

}  // namespace

void add_conditions(Diagnosis& diagnosis, KernelCaller& caller) {
  const auto took_too_long = [](const CaseDiagnosis& each) {
    return each.observation->ending.kind == Ending::Kind::timed_out;
  };
  if (diagnosis.findings.empty() ||
      !diagnosis.cases[0].observation->spec.signature->has_dimensions ||
      diagnosis.is_unrepeatable() || std::ranges::any_of(diagnosis.cases, took_too_long))
    return;
  // One bug can give several findings, so what holds for all failures comes first.
  Specs failing;
  for (const CaseDiagnosis& each : diagnosis.cases) failing.push_back(&each.observation->spec);
  ConditionSearch shared(caller);
  shared.narrow_to(failing);
  for (Finding& finding : diagnosis.findings) {
    ConditionSearch search = shared;
    if (diagnosis.findings.size() > 1) {
      Specs own;
      for (const CaseDiagnosis* each : finding.cases) own.push_back(&each->observation->spec);
      for (const Observation* seen : finding.lookalikes) own.push_back(&seen->spec);
      search.narrow_to(own);
    }
    for (const Condition& each : search.found) finding.conditions.push_back(each.phrase);
  }
}

}  // namespace exactops::verify
