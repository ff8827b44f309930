// The model of the interleaved mRoPE gather.
#include <algorithm>
#include <array>
#include <span>

#include "verify/operators/library_model.hpp"
#include "verify/operators/shapes.hpp"

namespace exactops::verify {
namespace {

Shape prefixed(std::int64_t first, const Shape& rest) {
  std::vector<std::int64_t> list{first};
  list.insert(list.end(), rest.begin(), rest.end());
  return list;
}

class GatherModel final : public LibraryModel {
 public:
  explicit GatherModel(const Operation& of) : LibraryModel(of) {
    validate_sections(of.sections);
    copies_bits = true;
    plane_names = {"time", "height", "width"};
    attribute_name = "sections";
    least_output = {1, 1};
  }

  [[nodiscard]] const std::byte* expected(const std::vector<ConstView>& planes, const Chunk& chunk,
                                          const View& scratch,
                                          const Options& options) const override {
    auto* const results = static_cast<std::byte*>(scratch.data());
    const std::int64_t first_column = chunk.origin.back();
    // Only a chunk of one column can start at a column that is not a multiple of 3.
    if (chunk.shape.back() == 1) {
      const auto plane = static_cast<std::size_t>(plane_of(first_column));
      return in_order(slice(planes[plane], chunk), results);
    }
    Operation within_chunk = operation;
    for (std::int64_t& section : within_chunk.sections) {
      section = std::max<std::int64_t>(section - first_column / 3, 0);
    }
    const ConstView time = slice(planes[0], chunk);
    const std::int64_t plane_bytes = static_cast<const std::byte*>(planes[1].data()) -
                                     static_cast<const std::byte*>(planes[0].data());
    const ConstView stack(time.data(), time.dtype(), prefixed(3, time.shape()),
                          prefixed(plane_bytes / info(time.dtype()).size, time.strides()));
    verify::apply(within_chunk, {stack}, scratch, options);
    return results;
  }

  [[nodiscard]] std::vector<ConstView> operands(
      const std::vector<ConstView>& inputs) const override {
    const ConstView& x = inputs[0];
    // An empty tensor may have no memory to point into.
    const std::int64_t plane_bytes =
        x.element_count() == 0 ? 0 : x.strides()[0] * size_of(x.dtype());
    std::vector<ConstView> planes;
    for (const std::int64_t plane : {0, 1, 2}) {
      planes.emplace_back(static_cast<const std::byte*>(x.data()) + plane * plane_bytes, x.dtype(),
                          std::span(x.shape()).subspan(1), std::span(x.strides()).subspan(1));
    }
    return planes;
  }

  [[nodiscard]] int plane_of(std::int64_t column) const override {
    return semantics::mrope_plane(column, operation.sections);
  }

  [[nodiscard]] ModelPtr with_plane_bound(std::size_t plane, std::int64_t count) const override {
    Operation changed = operation;
    changed.sections[plane] = count;
    return make_gather_model(changed);
  }

  [[nodiscard]] std::vector<std::vector<Shape>> shapes_worth_trying() const override {
    return gather_shapes(operation.sections);
  }

  [[nodiscard]] Shape input_shape_for(const Shape& output) const override {
    return prefixed(3, output);
  }

  // Three zeros mean that the caller gave no sections.
  [[nodiscard]] std::vector<ModelPtr> attributes_worth_trying(const Shape& output) const override {
    if (operation.sections != Sections{}) return {shared_from_this()};
    std::vector<ModelPtr> models;
    for (const Sections& sections : sections_for(output.back())) {
      models.push_back(make_gather_model({operation.op, sections}));
    }
    return models;
  }

  [[nodiscard]] std::vector<std::string> blind_spots(const std::vector<TensorType>& /*inputs*/,
                                                     const TensorType& result,
                                                     Data /*data*/) const override {
    const std::int64_t height = operation.sections[1];
    const std::int64_t width = operation.sections[2];
    // How many of each plane's columns the row has, and how many the sections use.
    const std::array room{(result.shape.back() + 1) / 3, result.shape.back() / 3};
    const std::array used{std::min(height, room[0]), std::min(width, room[1])};
    std::vector<std::string> notes;
    if (used == std::array{std::min(width, room[0]), std::min(height, room[1])}) {
      notes.push_back(fmt::format("h equals w{}, so exchanging the two sections cannot show.",
                                  height == width ? "" : " within these rows"));
    }
    if (used == room) {
      notes.emplace_back("The sections cover the whole row, so ignoring their bounds cannot show.");
    }
    return notes;
  }

  [[nodiscard]] std::string attribute_id() const override {
    return join(operation.sections, std::identity(), "-");
  }

  [[nodiscard]] ModelPtr with_attribute_id(std::string_view text) const override {
    std::string sections(text);
    std::replace(sections.begin(), sections.end(), '-', ',');
    return make_gather_model({operation.op, parse_sections(sections)});
  }

  [[nodiscard]] std::string attribute_value() const override {
    return join(operation.sections, std::identity(), ",");
  }

  // On rows as short as Qwen3-VL's, an off-by-one bound and no bound give the same output.
  [[nodiscard]] std::string doubt_about(std::string_view cause,
                                        std::int64_t columns) const override {
    const bool are_rows_short =
        (columns - 2) / 3 <= operation.sections[1] && (columns - 3) / 3 <= operation.sections[2];
    return cause == "ignored-section-bounds" && are_rows_short
               ? "A bound that is one too high would give the same on rows this short."
               : "";
  }
};

}  // namespace

ModelPtr make_gather_model(const Operation& operation) {
  return std::make_shared<GatherModel>(operation);
}

}  // namespace exactops::verify
