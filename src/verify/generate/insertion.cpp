#include "verify/generate/insertion.hpp"

#include <algorithm>

#include "core/chunks.hpp"
#include "core/sizes.hpp"
#include "verify/generate/edges.hpp"
#include "verify/generate/triggers.hpp"

namespace exactops::verify {

Inserter::Inserter(std::vector<Tensor>& inputs, const Shape& result, const FaultModel& model,
                   std::uint64_t seed)
    : inputs_(inputs),
      result_(result),
      elements_(count_elements(DType::int8, result).value_or(0)),
      model_(model),
      random_(~seed, 0),
      room_(elements_ - elements_ / 4) {
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    unpinned_[k] = inputs[k].element_count();
    is_pinned_[k].resize(static_cast<std::size_t>(unpinned_[k]));
  }
}

// The element of an input that one output index reads.
std::int64_t Inserter::source(std::size_t input, const Shape& index) const {
  const Shape& shape = inputs_[input].shape();
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1)
      position = position * shape[axis] + index[index.size() - shape.size() + axis];
  }
  return position;
}

bool Inserter::is_broadcast(std::size_t input) const {
  return std::ssize(is_pinned_[input]) != elements_;
}

std::optional<Bits> Inserter::pinned(std::size_t input, std::int64_t position) const {
  if (!is_pinned_[input][static_cast<std::size_t>(position)]) return std::nullopt;
  return model_.input_types[input].load(inputs_[input].data(), position);
}

void Inserter::pin(std::size_t input, std::int64_t position, Bits value) {
  if (!pinned(input, position)) --unpinned_[input];
  model_.input_types[input].store(inputs_[input].data(), position, value);
  is_pinned_[input][static_cast<std::size_t>(position)] = true;
  if (is_broadcast(input)) places_[input][value] = position;
}

// A hard value that leaves its many products finite and varied.
Bits Inserter::draw_factor(std::size_t input) {
  const ElementType& type = model_.input_types[input];
  if (type.dtype == DType::boolean) return 1;
  const auto is_unfit = [&](Bits part) {
    if (!type.is_float()) return part % 2 == 0 || magnitude(type.rank(part)) == 1;
    const Bits size = type.format.magnitude(part);
    return size < type.format.power_of_two(-type.format.bias / 4) ||
           size > type.format.power_of_two(type.format.bias / 4) ||
           size % (type.format.hidden_bit() / 4) == 0;
  };
  for (;;) {
    const Bits value = draw_pair(type, type, Data::hard, random_)[0];
    if (!type.any_part(value, is_unfit)) return value;
  }
}

// A small input has no room for each trigger's own operand, so one value must serve for all.
void Inserter::pin_versatile_factor(std::size_t input) {
  const std::size_t possible = triggers_of(model_).variants.size();
  std::optional<std::size_t> most;
  for (int tries = 0; tries < 48 && most < possible; ++tries) {
    const Bits factor = draw_factor(input);
    Triggers triggers = triggers_with(model_, input, factor);
    if (triggers.variants.size() <= most) continue;
    most = triggers.variants.size();
    factor_triggers_ = std::move(triggers.pairs);
    places_[input].clear();
    pin(input, 0, factor);
  }
}

void Inserter::set_factors(bool shows_every_cause) {
  const std::size_t smaller =
      inputs_.front().element_count() < inputs_.back().element_count() ? 0 : inputs_.size() - 1;
  if (!is_broadcast(smaller)) return;
  if (shows_every_cause) {
    pin_versatile_factor(smaller);
  } else {
    pin(smaller, 0, draw_factor(smaller));
  }
  const std::int64_t end = inputs_[smaller].element_count() - 1;
  if (end != 0) pin(smaller, end, draw_factor(smaller));
}

void Inserter::set_ends(Data data) {
  const std::size_t last = inputs_.size() - 1;
  const ElementType& type = model_.result;
  const auto is_normal = [&](Bits result) {
    return type.is_finite(result) && !type.any_part(result, [&](Bits part) {
      return type.is_zero(part) || (type.is_float() && type.format.is_subnormal(part));
    });
  };
  const std::int64_t depth =
      is_broadcast(0) || is_broadcast(last) ? 1 : std::min<std::int64_t>(elements_ / 64 + 1, 8);
  for (std::int64_t i = 0; i < 2 * depth; ++i) {
    const Shape index = unravel(i % 2 == 0 ? i / 2 : elements_ - 1 - i / 2, result_);
    Sample sample;
    for (int tries = 0; tries == 0 || (tries < 1024 && !is_normal(model_(sample))); ++tries) {
      const Pair pair = draw_pair(model_.input_types[0], model_.input_types[last], data, random_);
      for (std::size_t k = 0; k <= last; ++k) {
        sample.inputs[k] = pinned(k, source(k, index)).value_or(pair[k]);
      }
    }
    for (std::size_t k = 0; k <= last; ++k) pin(k, source(k, index), sample.inputs[k]);
  }
}

bool Inserter::insert(const Wanted& wanted) {
  // Where a broadcast input has the value already, it need not give up another element.
  std::array<std::optional<std::int64_t>, 2> known;
  bool is_possible = true;
  for (std::size_t k = 0; k < inputs_.size() && room_ > 0; ++k) {
    if (!wanted[k] || !is_broadcast(k)) continue;
    if (const auto place = places_[k].find(*wanted[k]); place != places_[k].end())
      known[k] = place->second;
    is_possible &= known[k] || unpinned_[k] > 0;
  }
  for (int tries = 0; tries < 24 && room_ > 0; ++tries) {
    // A hopeless try still draws its number, since a seed must keep giving the same data.
    const std::uint64_t drawn = random_.next();
    if (!is_possible) continue;
    Shape index = unravel(static_cast<std::int64_t>(drawn % magnitude(elements_)), result_);
    for (std::size_t k = 0; k < inputs_.size() && tries < 16; ++k) {
      if (!known[k]) continue;
      const Shape& shape = inputs_[k].shape();
      const Shape own = unravel(*known[k], shape);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] != 1) index[index.size() - shape.size() + axis] = own[axis];
      }
    }
    bool fits = true;
    for (std::size_t k = 0; k < inputs_.size() && fits; ++k) {
      fits = !wanted[k] || pinned(k, source(k, index)).value_or(*wanted[k]) == *wanted[k];
    }
    if (!fits) continue;
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      if (wanted[k]) pin(k, source(k, index), *wanted[k]);
    }
    --room_;
    return true;
  }
  return false;
}

void Inserter::insert_hard_values() {
  const std::array edges{edges_of(inputs_.front().dtype()), edges_of(inputs_.back().dtype())};
  const bool is_binary = inputs_.size() == 2;
  // Zero, NaN and infinity come first among the edges. Each meets the others on both sides,
  // starting with those in the smaller input.
  const std::size_t smaller =
      inputs_.front().element_count() < inputs_.back().element_count() ? 0 : 1;
  for (std::size_t i = 0; is_binary && model_.result.is_float() && i < 9; ++i) {
    if (i / 3 == i % 3) continue;
    Wanted wanted;
    wanted[smaller] = edges[smaller][i / 3 * 2 + (i < 3 ? 0 : random_.below(2))];
    wanted[1 - smaller] = edges[1 - smaller][i % 3 * 2];
    insert(wanted);
  }
  for (const Pair& pair : factor_triggers_) insert({pair[0], pair[1]});

  const std::vector<Pair>& triggers = triggers_of(model_).pairs;
  for (std::size_t i = 0; i < std::max({edges[0].size(), edges[1].size(), triggers.size()}); ++i) {
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      if (i >= edges[k].size()) continue;
      // Beside 1, the result is the edge itself.
      Wanted wanted;
      wanted[k] = edges[k][i];
      if (is_binary) wanted[1 - k] = model_.input_types[1 - k].one();
      if (insert(wanted)) continue;
      wanted[1 - k].reset();
      insert(wanted);
    }
    // A unary operator's edges are few, and all of them come before its triggers.
    if (is_binary && i < triggers.size()) insert({triggers[i][0], triggers[i][1]});
  }
  for (std::size_t i = 0; !is_binary && i < triggers.size(); ++i) insert({triggers[i][0], {}});

  room_ -= elements_ / 2;
  const std::size_t signs = model_.result.is_float() ? 2 : 1;
  for (std::size_t i = 0; is_binary && i < edges[0].size(); i += signs) {
    for (std::size_t j = 0; j < edges[1].size(); j += signs) {
      const std::size_t choice = random_.below(4);
      insert({edges[0][i + choice % signs], edges[1][j + choice / 2 % signs]});
    }
  }
}

}  // namespace exactops::verify
