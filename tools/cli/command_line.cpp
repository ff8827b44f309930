// The command line's grammar. This is the only file that compiles CLI11, which is slow to build.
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
        add("check", "Hold a kernel's output to the rules, and explain a difference", check,
            "atan-grad y.npy dy.npy --actual device.bin --accept ascend950", file_help);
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
    add_verdict(check_app, "divide-ulp:N, ascend950, ");

    CLI::App& compare_app = add("compare", "Compare two files", compare,
                                "golden.npy device.npy --accept ulp:1", file_help);
    compare_app.add_option("EXPECTED", arguments_.expected)->required();
    compare_app.add_option("ACTUAL", arguments_.actual)->required();
    add_verdict(compare_app, "");
    compare_app.add_flag("--round-expected", arguments_.round_expected,
                         "EXPECTED is a wider float than ACTUAL: round it once, to nearest even");
    add_threads(compare_app);

    CLI::App& gen_app = add("gen", "Write seeded inputs and their golden output", gen,
                            "mul --dtype float16,float32 --shape 64,64 --shape 64 -o case");
    add_operator(gen_app, "Of each input or of both; for eye, of the output");
    gen_app.add_flag("--suite", arguments_.suite,
                     "The sweep's contiguous cases, a directory each. Each --dtype and --shape is "
                     "then one to try, with + between two inputs' own");
    gen_app.get_option("OP")->required(false);
    add_repeatable(gen_app, "--id", arguments_.ids,
                   "The case of a sweep that has this id; with --suite, any number of them");
    add_suite_options(gen_app);
    gen_app.add_flag("--prefill", arguments_.prefill, "Also write what to put in the output first");
    add_optional(gen_app, "--guard", arguments_.guard,
                 "The guard bytes that follow the tensor in prefill.bin, to show a write past the "
                 "output's end. By default 256 for --format bin, and otherwise 0");
    gen_app.add_flag("--overwrite", arguments_.overwrite,
                     "Remove any actual.* tensor that an earlier run left where a case is written");
    add_optional(gen_app, "--seed", arguments_.seed, "0 by default");
    add_optional(gen_app, "--data", arguments_.data,
                 "hard (the default) or ordinary; for a suite also finite");
    gen_app.add_option("--format", arguments_.format, "npy (the default), bin or safetensors");
    gen_app.add_option("-o,--output", arguments_.output, "A directory")->required();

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
      // Bad usage can stop the parser before it has stored this flag's value.
      const CLI::results_t& files = app_.get_subcommand("check")->get_option("--junit")->results();
      for (const std::string& file : files) {
        arguments_.junit = file;
        write_junit_error(arguments_, error.what());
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
  static void add_repeatable(CLI::App& app, const char* flag, std::vector<std::string>& values,
                             const char* help) {
    app.add_option(flag, values, help)->allow_extra_args(false);
  }

  static void add_optional(CLI::App& app, const char* flag, std::optional<std::string>& value,
                           const char* help) {
    app.add_option_function<std::string>(
        flag, [&value](const std::string& text) { value = text; }, help);
  }

  void add_operator(CLI::App& app, const char* type_help) {
    app.add_option("OP", arguments_.op, "One of " + library::operator_names())->required();
    add_repeatable(app, "--dtype", arguments_.dtypes, type_help);
    add_repeatable(app, "--shape", arguments_.shapes, type_help);
    add_optional(app, "--offset", arguments_.offset, "For eye: the ones are at [i, i + offset]");
    add_optional(app, "--sections", arguments_.sections, "For interleaved-mrope, as in 24,20,20");
    add_optional(app, "--backend", arguments_.backend,
                 "One that `info` lists; the fastest by default");
    add_threads(app);
    add_optional(app, "--float64", arguments_.float64,
                 "ieee (the default), or kernel for the Ascend 950's routine");
  }

  void add_suite_options(CLI::App& app) {
    add_optional(app, "--effort", arguments_.effort,
                 "For a suite: smoke, standard (the default) or deep");
    add_repeatable(app, "--ranks", arguments_.ranks,
                   "For a suite: the output's ranks, as in 1,2,3");
    add_optional(app, "--multiple-of", arguments_.multiple_of,
                 "For a suite: the last dimension is a multiple of this");
    add_repeatable(app, "--operands", arguments_.operands,
                   "For a suite: the second input's shapes, of equal, scalar, row and column");
    add_optional(app, "--max-elements", arguments_.max_elements, "For a suite: no tensor has more");
  }

  void add_threads(CLI::App& app) {
    app.add_option("--threads", arguments_.threads,
                   "At most this many; 0, the default, is automatic");
  }

  void add_inputs(CLI::App& app) {
    app.add_option("INPUT", arguments_.inputs, "The operator's inputs, in order");
  }

  void add_verdict(CLI::App& app, const char* further_rules) {
    app.add_option(
        "--accept", arguments_.accept,
        fmt::format(
            "exact (the default), bits, ulp:N, {}close:RTOL,ATOL, cann-relative or cann-mixed",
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
