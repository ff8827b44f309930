// gen: one case from its dtypes and shapes, one case from its id, or a suite.
#include <initializer_list>

#include "commands.hpp"
#include "progress.hpp"

namespace exactops::cli {
namespace {

template <class T>
T whole_number(std::string_view flag, const std::string& text, std::string_view range) {
  const std::optional<T> number = parse_number<T>(text);
  if (!number) refuse(ErrorCode::argument, "{} is '{}'; it must be from {}", flag, text, range);
  return *number;
}

std::uint64_t seed_of(const Arguments& arguments) {
  return whole_number<std::uint64_t>("--seed", arguments.seed.value_or("0"), "0 to 2^64 - 1");
}

struct Flag {
  std::string_view name;
  bool is_given;
};

void refuse_given(std::initializer_list<Flag> flags, std::string_view reason) {
  for (const Flag& flag : flags) {
    if (flag.is_given) refuse(ErrorCode::argument, "{} {}", flag.name, reason);
  }
}

// Refuses each flag that this way of choosing cases would ignore.
void require_flags_used(const Arguments& arguments) {
  constexpr std::string_view fixed_by_id =
      "cannot go with --id, which fixes the case; leave it out";
  const bool has_id = !arguments.ids.empty();
  if (has_id) {
    refuse_given({{"--dtype", !arguments.dtypes.empty()},
                  {"--shape", !arguments.shapes.empty()},
                  {"--seed", arguments.seed.has_value()},
                  {"--data", arguments.data.has_value()},
                  {"--sections", arguments.sections.has_value()},
                  {"--offset", arguments.offset.has_value()}},
                 fixed_by_id);
  }
  if (has_id || !arguments.suite) {
    refuse_given({{"--effort", arguments.effort.has_value()},
                  {"--ranks", !arguments.ranks.empty()},
                  {"--multiple-of", arguments.multiple_of.has_value()},
                  {"--operands", !arguments.operands.empty()},
                  {"--max-elements", arguments.max_elements.has_value()}},
                 has_id ? fixed_by_id : "chooses the cases of a suite, so it needs --suite");
  }
  if (arguments.op.empty() && (!has_id || arguments.suite)) {
    refuse(ErrorCode::argument, "OP is required; see --help");
  }
  if (arguments.ids.size() > 1 && !arguments.suite) {
    refuse(ErrorCode::argument, "more than one --id needs --suite");
  }
}

std::string gen_suite(const Arguments& arguments, library::Destination destination) {
  verify::SweepOptions options{
      .seed = seed_of(arguments),
      .options = options_of(arguments),
      // The line counts cases, and not each file's bytes.
      .progress = std::exchange(destination.format.progress, {}),
      .ids = arguments.ids,
      .effort = std::string(choice_of("--effort", arguments.effort.value_or("standard"),
                                      {"smoke", "standard", "deep"})),
      .multiple_of = whole_number<std::int64_t>(
          "--multiple-of", arguments.multiple_of.value_or("1"), "1 to 2^63 - 1"),
      .operands = items_of(arguments.operands),
      .data = std::string(
          choice_of("--data", arguments.data.value_or("hard"), {"hard", "finite", "ordinary"}))};
  for (const std::string& entry : arguments.shapes) {
    std::vector<Shape>& shapes = options.shapes.emplace_back();
    for (const std::string_view shape : split(entry, "+")) shapes.push_back(parse_shape(shape));
  }
  for (const std::string& rank : items_of(arguments.ranks)) {
    options.ranks.push_back(whole_number<int>("--ranks", rank, "0 to 16, as in --ranks 1,2,3"));
  }
  if (arguments.max_elements) {
    options.max_elements =
        whole_number<std::int64_t>("--max-elements", *arguments.max_elements, "1 to 2^63 - 1");
  }
  return library::gen_suite(operator_of(arguments), arguments.dtypes, options, destination);
}

std::string gen_case(const Arguments& arguments, const library::Destination& destination) {
  if (arguments.dtypes.empty() || arguments.shapes.empty()) {
    refuse(ErrorCode::argument, "{} is required without --suite or --id; see --help",
           arguments.dtypes.empty() ? "--dtype" : "--shape");
  }
  const std::string data = arguments.data.value_or("hard");
  refuse_given({{"--data finite", name_key(data) == "finite"}}, "needs --suite");
  const bool is_hard = choice_of("--data", data, {"hard", "ordinary"}) == "hard";
  return library::gen_case(
      operator_of(arguments), dtypes_of(arguments), shapes_of(arguments),
      {seed_of(arguments), is_hard ? verify::Data::hard : verify::Data::ordinary,
       options_of(arguments), destination.format.progress},
      destination);
}

}  // namespace

int gen(const Arguments& arguments) {
  require_flags_used(arguments);
  ProgressLine progress;
  std::optional<std::int64_t> guard;
  if (arguments.guard)
    guard = whole_number<std::uint32_t>("--guard", *arguments.guard, "0 to 2^30");
  const library::Destination destination{
      arguments.output,
      {std::string(choice_of("--format", arguments.format, {"npy", "bin", "safetensors"})), guard,
       arguments.overwrite, progress.report},
      arguments.prefill || arguments.guard};
  std::string lines;
  if (arguments.suite) {
    lines = gen_suite(arguments, destination);
  } else if (arguments.ids.empty()) {
    lines = gen_case(arguments, destination);
  } else {
    lines =
        library::gen_case_of_id(arguments.op, arguments.ids[0], options_of(arguments), destination);
  }
  progress.clear();
  fmt::print("{}", lines);
  return status_done;
}

}  // namespace exactops::cli
