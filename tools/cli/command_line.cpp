// The command line's grammar. This is the only file that compiles CLI11, which is slow to build.
#include <limits>
#include <stdexcept>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace exactops::cli {
namespace {

constexpr const char* file_help =
    "A file is x.npy, x.npz[@NAME], x.safetensors[@NAME] or x.bin@DTYPE:SHAPE.\n"
    "A shape is 2,3 or 2x3, or scalar.\n\n";

constexpr const char* subcommand_help =
    "name a subcommand: run, check, compare, gen, show, selftest or info; see --help";

CLI::Validator one_of(const std::vector<std::string>& names) {
  return CLI::IsMember(names, [](const std::string& name) { return name_key(name); });
}

// CLI11's own conversion would read 010 as octal, and take -1 for the largest seed.
template <class T>
CLI::Validator decimal(T least = 0) {
  const auto normalise = [least](std::string& text) -> std::string {
    const std::optional<T> number = parse_number<T>(text);
    if (!number || *number < least) {
      return fmt::format("'{}' is not a whole number from {} to {}", text, least,
                         std::numeric_limits<T>::max());
    }
    text = std::to_string(*number);
    return "";
  };
  return {normalise, ""};
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "exactops " EXACTOPS_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 done or passed, 1 a check failed, 2 bad usage or input.\n\n"
        "Example:\n  exactops run mul a.npy b.npy -o product.npy");

    CLI::App& run_app = add("run", "Compute an operator on files", run,
                            "mul a.npy b.npy -o product.npy", file_help);
    add_operator(run_app, "For eye");
    add_inputs(run_app);
    run_app.add_option("-o,--output", arguments_.output, "A .npy, .bin or .safetensors file")
        ->required();

    CLI::App& check_app =
        add("check", "Compare a kernel's output with the right one, and explain a difference",
            check, "atan-grad y.npy dy.npy --actual device.bin --accept ascend950", file_help);
    add_operator(check_app, "For eye");
    add_inputs(check_app);
    check_app.get_option("OP")->description(
        "An operator, or a directory that gen wrote: one case or a suite");
    check_app.add_option("--actual", arguments_.actual,
                         "The kernel's output; a raw file needs no suffix. In a directory it is "
                         "actual.npy, .bin or .safetensors by default");
    add_optional(check_app, "--prefill", arguments_.prefill_file,
                 "What the output held beforehand, and any guard after it");
    add_optional(check_app, "--junit", arguments_.junit, "Also write the verdicts as JUnit XML");
    add_optional(check_app, "--html", arguments_.html,
                 "Also write the report as a page with pictures");
    add_verdict(check_app, "rounding[:STEPS], divide-ulp:N, ascend950, ");

    CLI::App& compare_app = add("compare", "Compare two files", compare,
                                "golden.npy device.npy --accept ulp:1", file_help);
    compare_app.add_option("EXPECTED", arguments_.expected)->required();
    compare_app.add_option("ACTUAL", arguments_.actual)->required();
    add_verdict(compare_app, "");
    compare_app.add_flag("--round-expected", arguments_.round_expected,
                         "EXPECTED is a wider float than ACTUAL: round it once, to nearest even");
    add_threads(compare_app);

    add_gen();

    add("show", "Print a file's dtype, shape and values", show, "x.bin@float16:2,3", file_help)
        .add_option("FILE", arguments_.inputs)
        ->required()
        ->expected(1)
        ->allow_extra_args(false);
    add("selftest", "Run the golden vectors on every backend of this processor", selftest, "");
    add("info", "Print the version and the backends", info, "--json")
        .add_flag("--json", arguments_.json, "Print JSON");
  }

  int execute(int argc, char** argv) {
    try {
      return parse_and_run(argc, argv);
    } catch (const std::exception& error) {
      // Bad usage can stop the parser before it has stored these flags' values.
      for (const auto& [flag, path] :
           {std::pair("--junit", &Arguments::junit), std::pair("--html", &Arguments::html)}) {
        for (const std::string& file : app_.get_subcommand("check")->get_option(flag)->results()) {
          arguments_.*path = file;
          write_error_reports(arguments_, error.what());
        }
      }
      throw;
    }
  }

 private:
  using Command = int (*)(const Arguments&);

  int parse_and_run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      if (!app_.get_subcommands().empty()) {
        throw std::invalid_argument(fmt::format("{}; see --help", error.what()));
      }
      throw std::invalid_argument(fmt::format("{}; {}", error.what(), subcommand_help));
    }
    if (command_ == nullptr) throw std::invalid_argument(subcommand_help);
    return command_(arguments_);
  }

  CLI::App& add(const char* name, const char* summary, Command command, const char* example,
                const char* notes = "") {
    CLI::App* subcommand = app_.add_subcommand(name, summary);
    subcommand->footer(fmt::format("{}Example:\n  exactops {} {}", notes, name, example));
    subcommand->callback([this, command] { command_ = command; });
    return *subcommand;
  }

  // One value each time, so that the flag cannot swallow the input files after it.
  template <class T>
  static CLI::Option* add_repeatable(CLI::App& app, const char* flag, std::vector<T>& values,
                                     const char* help) {
    return app.add_option(flag, values, help)->allow_extra_args(false);
  }

  template <class T>
  static CLI::Option* add_optional(CLI::App& app, const char* flag, std::optional<T>& value,
                                   const char* help) {
    return app.add_option_function<T>(
        flag, [&value](const T& given) { value = given; }, help);
  }

  void add_operator(CLI::App& app, const char* type_help) {
    app.add_option("OP", arguments_.op, "One of " + library::operator_names())->required();
    add_repeatable(app, "--dtype", arguments_.dtypes, type_help);
    add_repeatable(app, "--shape", arguments_.shapes, type_help);
    add_optional(app, "--offset", arguments_.offset, "For eye: the ones are at [i, i + offset]")
        ->transform(decimal(std::numeric_limits<std::int64_t>::min()));
    add_optional(app, "--sections", arguments_.sections, "For interleaved-mrope, as in 24,20,20");
    add_optional(app, "--backend", arguments_.backend,
                 "One that `info` lists; the fastest by default");
    add_threads(app);
    add_optional(app, "--float64", arguments_.float64,
                 "ieee (the default), or kernel for the Ascend 950's routine")
        ->transform(one_of({"ieee", "kernel"}));
  }

  void add_gen() {
    CLI::App& app = add("gen", "Write seeded inputs and their golden output", gen,
                        "mul --dtype float16,float32 --shape 64,64 --shape 64 -o case");
    add_operator(app, "Of each input or of both; for eye, of the output");
    app.get_option("OP")->required(false);
    app.add_flag("--suite", arguments_.suite,
                 "The sweep's contiguous cases, a directory each. Each --dtype and --shape is "
                 "then one to try, with + between two inputs' own");
    add_repeatable(app, "--id", arguments_.ids,
                   "The case of a sweep that has this id; with --suite, any number of them");
    app.add_option("--seed", arguments_.seed, "0 by default")->transform(decimal<std::uint64_t>());
    app.add_option("--data", arguments_.data, "hard by default; finite is only for a suite")
        ->transform(one_of({"hard", "finite", "ordinary"}));
    // An id fixes all that these flags choose.
    for (const char* flag : {"--dtype", "--shape", "--offset", "--sections", "--seed", "--data"}) {
      app.get_option(flag)->excludes("--id");
    }
    for (CLI::Option* option : add_suite_options(app)) option->needs("--suite")->excludes("--id");

    app.add_flag("--prefill", arguments_.prefill, "Also write what to put in the output first");
    add_optional(app, "--guard", arguments_.guard,
                 "The guard bytes that follow the tensor in prefill.bin, to show a write past the "
                 "output's end. By default 256 for --format bin, and otherwise 0")
        ->transform(decimal<std::int64_t>());
    app.add_option("--format", arguments_.format, "npy by default")
        ->transform(one_of({"npy", "bin", "safetensors"}));
    app.add_flag("--overwrite", arguments_.overwrite,
                 "Remove any actual.* tensor that an earlier run left where a case is written");
    app.add_option("-o,--output", arguments_.output, "A directory")->required();
  }

  std::vector<CLI::Option*> add_suite_options(CLI::App& app) {
    return {app.add_option("--effort", arguments_.effort, "standard by default")
                ->transform(one_of({"smoke", "standard", "deep"})),
            add_repeatable(app, "--ranks", arguments_.ranks, "The output's ranks, as in 1,2,3")
                ->delimiter(',')
                ->transform(decimal<int>()),
            app.add_option("--multiple-of", arguments_.multiple_of,
                           "The last dimension is a multiple of this")
                ->transform(decimal<std::int64_t>(1)),
            add_repeatable(app, "--operands", arguments_.operands,
                           "The second input's shapes: any of equal, scalar, row and column"),
            add_optional(app, "--max-elements", arguments_.max_elements,
                         "No tensor has more elements than this")
                ->transform(decimal<std::int64_t>(1))};
  }

  void add_threads(CLI::App& app) {
    app.add_option("--threads", arguments_.threads,
                   "At most this many; 0, the default, is automatic")
        ->transform(decimal<int>());
  }

  void add_inputs(CLI::App& app) {
    app.add_option("INPUT", arguments_.inputs, "The operator's inputs, in order");
  }

  void add_verdict(CLI::App& app, const char* further_rules) {
    app.add_option("--accept", arguments_.accept,
                   fmt::format("exact (the default, unless a case has its own), bits, ulp:N, "
                               "{}close:RTOL,ATOL, cann-relative or cann-mixed",
                               further_rules));
    add_repeatable(app, "--allow", arguments_.allow,
                   "Also accept the results that this cause gives");
    app.add_flag("--json", arguments_.json, "Print the report as JSON");
  }

  CLI::App app_{"Bit-exact reference results for five accelerator kernels", "exactops"};
  Arguments arguments_;
  Command command_ = nullptr;
};

}  // namespace

int execute(int argc, char** argv) { return CommandLine().execute(argc, argv); }

}  // namespace exactops::cli
