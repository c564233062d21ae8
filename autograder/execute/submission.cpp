#include "autograder/execute/submission.h"

#include <array>

#include "autograder/toolchain/diagnostics.h"
#include "autograder/toolchain/gpu.h"
#include "autograder/toolchain/lab_build.h"
#include "autograder/toolchain/object.h"
#include "autograder/toolchain/opencl.h"
#include "autograder/toolchain/source.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parallel.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

// Thrust and CUB take about 15 seconds and 650 MB.
constexpr Limits kCompilerLimits{.wallTime = 10min,
                                 .cpuTime = 90s,
                                 .memoryBytes = std::uint64_t{2} << 30,
                                 .outputBytes = 1 << 20,
                                 .fileBytes = 256 << 20,
                                 .processes = 64};

}  // namespace

Submission::Submission(const Lab& lab, const std::string& source, Target target,
                       std::optional<std::vector<fs::path>> secrets)
    : lab_(lab), target_(target), secrets_(std::move(secrets)), source_(source) {
  const fs::path file = buildPlace() / lab.fileName();
  if (lab.language == Lab::Language::opencl) {
    writeSource(file, lab.fileName(), source);  // OpenCL compilers get the text with no name.
    fs::create_directory(kernelCache());
    return;
  }
  writeFile(file, source);
  // The course's path then never reaches nvcc's shell.
  fs::copy(lab.course.includeFolder(), buildPlace(), fs::copy_options::recursive);
}

std::optional<Confinement> Submission::confinement(const fs::path& writable) const {
  if (!secrets_) return std::nullopt;
  const fs::path& root = lab_.course.root;
  Confinement confinement{.execute = toolchain().folders(),
                          .write = {writable},
                          .secrets = {root, root / "solutions", root / "data", cacheFolder()}};
  confinement.secrets.insert(confinement.secrets.end(), secrets_->begin(), secrets_->end());
  for (const char* part : {"lib", "libexec", "include"}) {
    if (fs::exists(buildFolder() / part)) confinement.execute.push_back(buildFolder() / part);
  }
  return confinement;
}

Compiler Submission::compiler() const {
  Compiler compiler{.scratch = buildPlace(),
                    .folder = buildPlace(),
                    .flags = compileFlagsOf(lab_, "."),
                    .limits = kCompilerLimits,
                    .confinement = confinement(buildPlace())};
  if (compiler.confinement) compiler.confinement->compiler = true;
  return compiler;
}

BuildStep Submission::build() {
  if (lab_.language == Lab::Language::opencl) {
    program_ = openClRunner(lab_);
    return {.succeeded = true};
  }
  BuildStep step = compiler().compile(lab_.fileName(), "student.o", target_);
  step.diagnostics = quotingSource(step.diagnostics, lab_.fileName(), source_);
  if (step.succeeded) {
    object_ = readFile(buildPlace() / "student.o");
    std::array<BuildStep, 2> next;
    forEachInParallel(next.size(), next.size(),
                      [&](std::size_t i) { next[i] = i == 0 ? assemble() : link(); });
    const BuildStep& rest = next[0].succeeded ? next[1] : next[0];
    step = {rest.succeeded, rest.diagnostics + step.diagnostics};
  }
  mayNeedDebugPtx_ = step.succeeded && hasDeviceCode(object_);
  step.diagnostics = replaced(step.diagnostics, buildPlace().string() + '/', "");
  return step;
}

BuildStep Submission::assemble() const {
  if (!isEmulated() || !hasDeviceCode(object_)) return {.succeeded = true};
  const BuildStep step = compiler().assemble(ptxIn(object_));
  if (step.succeeded) return {.succeeded = true};
  // ptxas knows lines of PTX only.
  return {false, formatted("{}:1:1: error: no GPU could run this file's kernels:\n{}",
                           lab_.fileName(), wrapped(step.diagnostics, "  "))};
}

BuildStep Submission::link() {
  program_ = buildPlace() / "runner";
  writeFile(buildPlace() / "glue.o", readFile(glueObject(lab_)));  // The cache is hidden from it.
  // With the runner first, muldefs makes it harmless to leave a main() in the file.
  std::vector<std::string> inputs{runnerObject("cuda.o"), "glue.o", "student.o", "-Wl,-z,muldefs"};
  for (const std::string& flag : linkFlagsOf(lab_)) inputs.push_back(flag);
  BuildStep step = compiler().link(inputs, program_, target_);
  std::string missing;
  for (const Entry& entry : lab_.entries) {
    if (!lacksDefinition(step.diagnostics, entry.name)) continue;
    missing += formatted("{}:1:1: error: this file must define `{}`, with exactly these types\n",
                         lab_.fileName(), entry.signature);
  }
  if (!missing.empty()) step.diagnostics = missing;
  return step;
}

void Submission::buildDebugPtx() {
  if (isEmulated() && mayNeedDebugPtx_) debugPtx_ = compiler().debugPtx(lab_.fileName());
}

std::string Submission::debugPtx() const {
  return mayNeedDebugPtx_ && hasSameKernels(object_, debugPtx_) ? debugPtx_ : "";
}

std::vector<std::string> Submission::deviceSourceFiles() const {
  return gpulab::deviceSourceFiles(object_);
}

std::string Submission::plainName(const std::string& file) const {
  const fs::path path = fs::path(file).lexically_normal();
  return path.parent_path() == buildPlace() ? path.filename().string() : file;
}

Command Submission::command(const fs::path& scratch) const {
  Command command{.arguments = {program_},
                  .environment = toolchain().environment(scratch),
                  .folder = scratch,
                  .output = Output::merge,
                  .confinement = confinement(scratch)};
  std::vector<fs::path> needed{buildPlace(), program_};
  if (target_ == Target::gpu) {
    needed.push_back(findGpu()->driverFolder);
    command.environment["LD_LIBRARY_PATH"] = findGpu()->driverFolder;
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
      command.environment["CUDA_VISIBLE_DEVICES"] = visible;
    }
  }
  if (lab_.language == Lab::Language::opencl) {
    command.arguments.push_back(buildPlace() / lab_.fileName());
    selectOpenCl(target_, scratch, command.environment);
    // The cases share one build of the kernels.
    command.environment["POCL_CACHE_DIR"] = kernelCache();
    if (command.confinement) command.confinement->write.push_back(kernelCache());
  }
  if (command.confinement) {
    command.confinement->gpu = target_ == Target::gpu;
    command.confinement->execute.insert(command.confinement->execute.end(), needed.begin(),
                                        needed.end());
  }
  return command;
}

}  // namespace gpulab
