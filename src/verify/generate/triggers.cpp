#include "verify/generate/triggers.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "verify/faults/cause.hpp"
#include "verify/generate/edges.hpp"

namespace exactops::verify {
namespace {

struct RarePair {
  DType dtype;
  Pair operands;
};

// Operands found by exhaustive search, too rare for random sampling.
constexpr std::array<RarePair, 29> rare_pairs{{
    // reciprocal-multiply: one pair of ordinary values in 30,000, and in bfloat16 just these two.
    {DType::float16, {0x3A0E, 0x3BFF}},
    {DType::float16, {0x342C, 0x3C01}},
    {DType::float16, {0x35B5, 0x3F0B}},
    {DType::float16, {0x3720, 0x3E9F}},
    {DType::float16, {0x389F, 0x3D40}},
    {DType::float16, {0x3B5F, 0x3DF4}},
    {DType::float16, {0x3C65, 0x3E1A}},
    {DType::float16, {0x3FC7, 0x3CF7}},
    {DType::float16, {0x431A, 0x3CCA}},
    {DType::bfloat16, {0x3DEA, 0x3FC2}},
    {DType::bfloat16, {0x456B, 0x3F9E}},
    // wide-intermediates, where reciprocal-multiply changes nothing.
    {DType::float16, {0x240D, 0x3FCE}},
    {DType::float16, {0x249F, 0x3DFF}},
    {DType::float16, {0x270D, 0x3FBB}},
    {DType::float16, {0x2892, 0x3C9A}},
    {DType::float16, {0x2A68, 0x3F09}},
    {DType::float16, {0x2D24, 0x3E66}},
    {DType::float16, {0x3173, 0x3F00}},
    {DType::float16, {0x3457, 0x3EA4}},
    {DType::float16, {0x367D, 0x3DA1}},
    {DType::bfloat16, {0x3D77, 0x3F8A}},
    {DType::bfloat16, {0x44C9, 0x3F83}},
    {DType::complex32, {0x307F32F9, 0x34CF426B}},
    {DType::complex32, {0x32623CB6, 0x3BB53561}},
    {DType::complex32, {0x32C031D5, 0x377D420E}},
    {DType::complex32, {0x339C3129, 0x30B2407A}},
    {DType::complex32, {0x3876421E, 0x3D88311A}},
    // saturating-cast: a product that is finite in float32, and not in bfloat16.
    {DType::bfloat16, {0x7F12, 0x3FE0}},
    {DType::bfloat16, {0x3FE0, 0x7F12}},
}};

class TriggerSearch {
 public:
  TriggerSearch(const FaultModel& model, int wanted_for_each_cause) : model_(model) {
    for (const Cause& cause : all_causes()) {
      for (const Faults variant : cause.variants) {
        if (variant.intersects(faults_without_triggers)) continue;
        const bool is_main = variant == cause.variants[0] || cause.variants.size() == 2;
        goals_.push_back({variant, is_main ? wanted_for_each_cause : 1});
      }
    }
  }

  void consider(const Pair& pair) {
    const Sample sample{0, {pair[0], pair[1]}};
    FaultSwitches switches{{}, every_fault};
    const Bits right = model_(sample, switches);
    int rank = -1;
    for (Goal& goal : goals_) {
      if (goal.found == goal.wanted || !goal.variant.intersects(switches.asked)) continue;
      if (model_.result.same_value(model_(sample, goal.variant), right)) continue;
      rank = rank < 0 ? goal.found : std::min(rank, goal.found);
      ++goal.found;
    }
    if (rank >= 0) ranked_.emplace(rank, pair);
  }

  [[nodiscard]] Triggers found() const {
    Triggers triggers;
    for (const auto& entry : ranked_) triggers.pairs.push_back(entry.second);
    for (const Goal& goal : goals_) {
      if (goal.found != 0) triggers.variants.push_back(goal.variant);
    }
    return triggers;
  }

 private:
  struct Goal {
    Faults variant;
    int wanted;
    int found = 0;
  };

  const FaultModel& model_;
  std::vector<Goal> goals_;
  std::multimap<int, Pair> ranked_;
};

Triggers search_triggers(const FaultModel& model) {
  TriggerSearch search(model, 9);
  for (const RarePair& rare : rare_pairs) {
    if (rare.dtype == model.result.dtype) search.consider(rare.operands);
  }
  Random random(0, 0);
  for (int draw = 0; draw < 1 << 14; ++draw) {
    search.consider(
        draw_pair(model.input_types.front(), model.input_types.back(), Data::hard, random));
  }
  return search.found();
}

}  // namespace

const Triggers& triggers_of(const FaultModel& model) {
  static std::mutex mutex;
  static std::map<FaultModel::Key, Triggers> cache;
  const FaultModel::Key key = model.key();
  std::unique_lock lock(mutex);
  if (const auto found = cache.find(key); found != cache.end()) return found->second;
  // Not held while searching, so that a fork hardly ever finds it locked.
  lock.unlock();
  Triggers triggers = search_triggers(model);
  lock.lock();
  return cache.emplace(key, std::move(triggers)).first->second;
}

Triggers triggers_with(const FaultModel& model, std::size_t fixed, Bits value) {
  TriggerSearch search(model, 2);
  const auto consider = [&](Bits partner) {
    search.consider(fixed == 0 ? Pair{value, partner} : Pair{partner, value});
  };
  const ElementType& type = model.input_types[1 - fixed];
  for (const Bits edge : edges_of(type.dtype)) consider(edge);
  Random random(value, 0);
  for (int draw = 0; draw < 1024; ++draw) {
    consider(draw_pair(type, type, Data::hard, random)[0]);
    if (type.is_float()) consider(draw_partner(type, model.input_types[fixed], value, random));
  }
  return search.found();
}

}  // namespace exactops::verify
