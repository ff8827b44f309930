#include "verify/generate/draw.hpp"

#include <algorithm>
#include <variant>

#include "core/sizes.hpp"
#include "verify/generate/edges.hpp"
#include "verify/generate/triggers.hpp"

namespace exactops::verify {
namespace {

// Drawing by recipe is slow. Past this many rows, each is one of those with its free bits redrawn.
constexpr std::int64_t pool_size = 1 << 12;

// Calls fill(begin, end) for pieces that cover the positions below `count`.
template <class Fill>
void for_each_piece(std::int64_t count, const Workers& workers, Fill fill) {
  constexpr std::int64_t piece = 1 << 16;
  const auto work = [&](std::int64_t index, int /*worker*/) {
    fill(index * piece, std::min(count, (index + 1) * piece));
    return std::monostate();
  };
  workers.run("generating", divide_up(count, piece), work, [](std::monostate) { return true; });
}

Draw draw_edges(const FaultModel* model, const std::vector<Pair>& triggers, const ElementType& a,
                const ElementType& b, Random& random) {
  const int kind = random.between(0, 3);
  if (kind == 0 && !triggers.empty()) return {random.pick(triggers), {}};
  Pair pair = draw_pair(a, b, Data::ordinary, random);
  const bool is_binary = model != nullptr && model->input_types.size() == 2;
  if (kind != 1 || !is_binary) pair[0] = random.pick(edges_of(a.dtype));
  if (kind != 2) pair[1] = random.pick(edges_of(b.dtype));
  return {pair, {}};
}

Draw draw_row(const FaultModel* model, const ElementType& a, const ElementType& b, Mix mix,
              const std::vector<Pair>& triggers, Random& random, Sample& sample) {
  const auto next = [&] {
    return mix == Mix::edges ? draw_edges(model, triggers, a, b, random)
                             : draw(a, b, mix == Mix::hard ? Data::hard : Data::ordinary, random);
  };
  Draw drawn = next();
  // Most integer reciprocals and bool products are zero, as an output that was never written is.
  const auto gives_zero = [&] {
    std::ranges::copy(drawn.pair, sample.inputs.begin());
    return (*model)(sample) == 0;
  };
  if (model != nullptr && !a.is_float() && random.between(0, 4) < 3) {
    for (int tries = 0; tries < 64 && gives_zero(); ++tries) drawn = next();
  }
  return drawn;
}

}  // namespace

void fill_from_rows(std::vector<Tensor>& inputs, const std::function<void(Random, Row&)>& make_row,
                    std::uint64_t seed, const Workers& workers) {
  std::int64_t most = 0;
  for (const Tensor& input : inputs) most = std::max(most, input.element_count());
  struct Pooled {
    Bits value;
    Bits free;
  };
  // One pool for each input, so that filling an input reads only its own.
  std::vector<std::vector<Pooled>> pools(inputs.size());
  for (auto& pool : pools) pool.reserve(static_cast<std::size_t>(std::min(most, pool_size)));
  Row row{};
  for (std::int64_t i = 0; i < std::min(most, pool_size); ++i) {
    make_row(Random(seed, magnitude(i)), row);
    for (std::size_t k = 0; k < inputs.size(); ++k)
      pools[k].push_back({row.values[k], row.free[k]});
  }
  // Odd factors, which give each input its own fresh bits from one random number.
  constexpr std::array<std::uint64_t, 4> scramblers{0xD1342543DE82EF95, 0xAF251AF3B0F025B5,
                                                    0xB564EF22EC7AECE5, 0xF7C2EBC08F67F2B5};
  const std::uint64_t stream = Random(seed, ~std::uint64_t{0}).next();
  const auto fill = [&](std::size_t k, std::int64_t begin, std::int64_t end) {
    void* const data = inputs[k].data();
    const Pooled* const pool = pools[k].data();
    const std::uint64_t scrambler =
        scramblers[k % scramblers.size()] * (k / scramblers.size() * 2 + 1);
    end = std::min(end, inputs[k].element_count());
    with_constant_type(ElementType(inputs[k].dtype()), [=](const ElementType& type) {
      std::int64_t i = begin;
      for (; i < std::min(end, pool_size); ++i) type.store(data, i, pool[i].value);
      for (; i < end; ++i) {
        const std::uint64_t chosen = Random::at(stream, magnitude(i));
        const Pooled& pooled = pool[chosen >> 52];
        type.store(data, i, pooled.value ^ (std::rotl(chosen * scrambler, 32) & pooled.free));
      }
    });
  };
  for_each_piece(most, workers, [&](std::int64_t begin, std::int64_t end) {
    for (std::size_t k = 0; k < inputs.size(); ++k) fill(k, begin, end);
  });
}

void draw_inputs(std::vector<Tensor>& inputs, const FaultModel* model, Mix mix, std::uint64_t seed,
                 const Workers& workers) {
  const ElementType a(inputs.front().dtype());
  const ElementType b(inputs.back().dtype());
  const std::vector<Pair> none;
  const std::vector<Pair>& triggers =
      model != nullptr && mix == Mix::edges ? triggers_of(*model).pairs : none;
  // It is large, and so is cleared only once.
  Sample sample;
  const auto make_row = [&](Random random, Row& row) {
    const Draw drawn = draw_row(model, a, b, mix, triggers, random, sample);
    std::ranges::copy(drawn.pair, row.values.begin());
    std::ranges::copy(drawn.free, row.free.begin());
  };
  fill_from_rows(inputs, make_row, seed, workers);
}

void separate_planes(Tensor& x, const Signature& signature, const Workers& workers) {
  const std::int64_t plane_size = x.element_count() / 3;
  const std::int64_t columns = x.shape().back();
  void* const data = x.data();
  for_each_piece(plane_size, workers, [&](std::int64_t begin, std::int64_t end) {
    with_constant_type(ElementType(x.dtype()), [&](const ElementType& type) {
      // A float's sign, which keeps it as finite as it was.
      const Bits flip = type.is_float() ? type.format.sign_bit : 1;
      for (std::int64_t i = begin, column = begin % columns; i < end; ++i) {
        const std::int64_t picked = signature.plane_of(column);
        column = column + 1 == columns ? 0 : column + 1;
        const Bits value = type.load(data, picked * plane_size + i);
        for (const std::int64_t other : {(picked + 1) % 3, (picked + 2) % 3}) {
          const std::int64_t at = other * plane_size + i;
          if (type.load(data, at) == value) type.store(data, at, value ^ flip);
        }
      }
    });
  });
}

}  // namespace exactops::verify
