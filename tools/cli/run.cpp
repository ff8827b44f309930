#include "commands.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "progress.hpp"

namespace exactops::cli {

int run(const Arguments& arguments) {
  Call call(arguments);
  // An output that cannot be written is refused before the work is done.
  const std::filesystem::path path = io::path_of(arguments.output);
  io::header_for(path, call.result);
  io::OutputFile output(path);

  ProgressLine progress;
  Tensor result(call.result.dtype, call.result.shape);
  call.model->apply(call.read_inputs(progress.report), result, call.options);
  output.write_tensor(result, progress.report);
  output.commit();
  return status_done;
}

}  // namespace exactops::cli
