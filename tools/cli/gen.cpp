#include <deque>
#include <filesystem>
#include <span>

#include <nlohmann/json.hpp>

#include <exactops/verify/generate.hpp>

#include "commands.hpp"
#include "core/text.hpp"
#include "io/bytes.hpp"
#include "io/output_file.hpp"
#include "progress.hpp"

namespace exactops::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string describe_case(const verify::Operation& operation,
                          const verify::GenerateOptions& options, const verify::Case& made,
                          const std::vector<std::string>& names) {
  const auto shape_of = [](const Tensor& tensor) {
    return std::vector(tensor.shape().begin(), tensor.shape().end());
  };
  Json attributes = Json::object();
  if (verify::is_eye(operation.op)) attributes["offset"] = operation.offset;
  if (operation.op == verify::Operator::interleaved_mrope)
    attributes["sections"] = operation.sections;
  if (operation.op == verify::Operator::mul && made.golden.dtype() == DType::float64) {
    attributes["float64"] = options.options.float64 == Float64Rule::ieee ? "ieee" : "kernel";
  }
  Json json{{"format_version", 1},
            {"operator", verify::operator_info(operation.op).name},
            {"inputs", std::vector(names.begin(), names.end() - 1)},
            {"dtypes", Json::array()},
            {"shapes", Json::array()},
            {"attributes", attributes},
            {"golden",
             {{"file", names.back()},
              {"dtype", name_of(made.golden.dtype())},
              {"shape", shape_of(made.golden)}}},
            {"seed", options.seed},
            {"data", options.data == verify::Data::hard ? "hard" : "ordinary"}};
  // As the flags give them: the inputs', or for eye the output's.
  for (const Tensor& tensor :
       made.inputs.empty() ? std::span(&made.golden, 1) : std::span(made.inputs)) {
    json["dtypes"].push_back(name_of(tensor.dtype()));
    json["shapes"].push_back(shape_of(tensor));
  }
  return json.dump(2) + "\n";
}

}  // namespace

int gen(const Arguments& arguments) {
  const verify::Operation operation = operation_of(arguments);
  const std::vector<DType> dtypes = dtypes_of(arguments);
  const std::string_view extension =
      choice_of("--format", arguments.format, {"npy", "bin", "safetensors"});
  const auto seed = parse_number<std::uint64_t>(arguments.seed);
  if (!seed)
    refuse(ErrorCode::argument, "--seed is '{}'; it must be from 0 to 2^64 - 1", arguments.seed);
  const bool hard = choice_of("--data", arguments.data, {"hard", "ordinary"}) == "hard";
  const std::filesystem::path directory = arguments.output;
  const std::string golden = fmt::format("golden.{}", extension);
  // A dtype that the format lacks is refused before anything is made.
  for (const DType dtype : dtypes) io::header_for(directory / golden, {dtype, {}});

  ProgressLine progress;
  const verify::GenerateOptions options{*seed, hard ? verify::Data::hard : verify::Data::ordinary,
                                        options_of(arguments), progress.report};
  const verify::Case made = verify::generate(operation, dtypes, shapes_of(arguments), options);

  io::about_file(directory, [&] { std::filesystem::create_directories(directory); });
  // All are written before any is put in place, so that a full disk leaves an earlier case whole.
  std::deque<io::OutputFile> files;
  std::vector<std::string> names;
  for (const Tensor& input : made.inputs) {
    names.push_back(fmt::format("input_{}.{}", names.size(), extension));
    files.emplace_back(directory / names.back()).write_tensor(input, progress.report);
  }
  names.push_back(golden);
  files.emplace_back(directory / golden).write_tensor(made.golden, progress.report);
  files.emplace_back(directory / "case.json")
      .write_text(describe_case(operation, options, made, names));
  for (io::OutputFile& file : files) file.commit();

  progress.clear();
  fmt::print("wrote {} and case.json in {}\n", join(names), directory.string());
  return status_done;
}

}  // namespace exactops::cli
