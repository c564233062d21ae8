#include "autograder/toolchain/lab_build.h"

#include "autograder/lab/digest.h"
#include "autograder/toolchain/diagnostics.h"
#include "autograder/toolchain/glue.h"
#include "autograder/toolchain/source.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

[[noreturn]] void failToBuild(const Lab& lab, Callee callee, const fs::path& file,
                              const std::string& diagnostics) {
  const bool isReference = callee == Callee::reference;
  for (const Entry& entry : lab.entries) {
    if (!lacksDefinition(diagnostics, (isReference ? "reference::" : "") + entry.name)) continue;
    throw CourseFault({file},
                      formatted("this file must define `{}`{}", signatureOf(lab, entry, callee),
                                isReference ? " in `namespace reference`" : ""));
  }
  throw CourseFault({file}, formatted("this file does not build:\n{}", diagnostics));
}

// Runs g++ beside the lab's glue.cpp, unless it has made this already. `sources` is the text of all
// else that it reads.
fs::path cachedBuild(const Lab& lab, Callee callee, const fs::path& blamedFile,
                     std::string_view sources, Words arguments) {
  const std::string glue = glueSource(lab, callee);
  const fs::path product =
      cacheFolder() / "programs" / formatted("{}-{}", lab.name, fingerprint({sources, glue}));
  if (fs::exists(product)) return product;

  const FileLock lock(product.string() + ".lock");
  if (fs::exists(product)) return product;
  const TemporaryFolder scratch(product.parent_path());
  writeFile(scratch.path() / "glue.cpp", glue);
  arguments.insert(arguments.begin(), {"-std=c++20", "-O2", "-o", "product", "glue.cpp"});
  const BuildStep step =
      Compiler{.scratch = scratch.path(), .folder = scratch.path()}.runCxx(arguments);
  if (!step.succeeded) failToBuild(lab, callee, blamedFile, step.diagnostics);
  fs::rename(scratch.path() / "product", product);
  return product;
}

fs::path cachedProgram(const Lab& lab, Callee callee, const fs::path& file, const fs::path& runner,
                       Words flags) {
  flags.insert(flags.begin(), {file, runner, "-ffp-contract=off", "-static-libstdc++",
                               "-static-libgcc", "-idirafter", toolchain().boostInclude()});
  return cachedBuild(lab, callee, file, readWithIncludes(lab.course, file) + readFile(runner),
                     std::move(flags));
}

}  // namespace

fs::path runnerObject(std::string_view name) { return buildFolder() / "lib/runners" / name; }

fs::path glueObject(const Lab& lab) {
  return cachedBuild(lab, Callee::student, lab.folder() / "lab.toml", "", {"-c", "-fPIC"});
}

fs::path referenceProgram(const Lab& lab) {
  return cachedProgram(lab, Callee::reference, lab.referenceFile(), runnerObject("reference.o"),
                       {});
}

fs::path openClRunner(const Lab& lab) {
  Words flags = compileFlagsOf(lab, lab.course.includeFolder());
  for (const std::string& flag : linkFlagsOf(lab)) flags.push_back(flag);
  return cachedProgram(lab, Callee::student, lab.folder() / "host.cpp", runnerObject("opencl.o"),
                       flags);
}

Words compileFlagsOf(const Lab& lab, const fs::path& courseHeaders) {
  const std::string include = "-I" + courseHeaders.string();
  if (lab.language == Lab::Language::opencl) {
    return {include, "-I" + (buildFolder() / "include/opencl").string()};
  }
  const Toolchain& tools = toolchain();
  const auto macro = [](std::string_view name, const fs::path& folder) {
    return formatted("-D{}_INCLUDE_PATH=\"{}\"", name, folder.string());
  };
  return {include, macro("CUDA", tools.cudaInclude), macro("CCCL", tools.ccclInclude()),
          macro("BOOST", tools.boostInclude())};
}

Words linkFlagsOf(const Lab& lab) {
  Words flags;
  for (const std::string& library : lab.libraries) flags.push_back("-l" + library);
  if (lab.language == Lab::Language::opencl)
    flags.push_back(buildFolder() / "lib/opencl/libOpenCL.so.1");
  return flags;
}

fs::path poclPrefix() { return toolchain().pinned / "opencl"; }

std::string poclVersion() {
  std::error_code notInstalled;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(poclPrefix() / "conda-meta", notInstalled)) {
    constexpr std::string_view kPackage = "pocl-core-";
    const std::string name = entry.path().filename();
    if (name.starts_with(kPackage))
      return "PoCL " + name.substr(0, name.rfind('-')).substr(kPackage.size());
  }
  return {};
}

void installOpenCl(const Course& course, Target target, const Progress& progress) {
  const auto isReady = [&] {
    return fs::exists(runnerObject("opencl.o")) &&
           (target == Target::gpu || !poclVersion().empty());
  };
  if (isReady()) return;
  const FileLock lock(cacheFolder() / "opencl.lock");
  if (isReady()) return;
  if (progress) progress("installing OpenCL (first use only)");
  Environment environment = currentEnvironment();
  environment.erase("MAKEFLAGS");
  if (!toolchain().pinned.empty()) environment["TOOLCHAIN"] = toolchain().pinned;
  // An installed copy comes with its runner, and may be read-only.
  const std::string build = buildFolder().lexically_proximate(course.root);
  const Words make = fs::exists(runnerObject("opencl.o"))
                         ? Words{"make", "pocl"}
                         : Words{"make", "opencl", "BUILD=" + build};
  const Outcome outcome = runProcess({.arguments = make,
                                      .environment = environment,
                                      .folder = course.root,
                                      .output = Output::merge});
  if (!outcome.succeeded() || !isReady()) {
    throw MachineFault(formatted("`make {}` failed:\n{}", make[1], trimmed(outcome.output)));
  }
}

void selectOpenCl(Target target, const fs::path& scratch, Environment& environment) {
  const fs::path vendors = scratch / "vendors";
  const std::string driver =
      target == Target::gpu ? "libnvidia-opencl.so.1" : (poclPrefix() / "lib/libpocl.so").string();
  writeFile(vendors / "driver.icd", driver + '\n');
  environment["OCL_ICD_VENDORS"] = vendors.string() + '/';
  environment["POCL_CACHE_DIR"] = scratch / "pocl";
  // One build then serves every work-group size.
  environment["POCL_WORK_GROUP_SPECIALIZATION"] = "0";
  // One thread runs the work-groups in order, so a race gives the same answer each time.
  environment["POCL_CPU_MAX_CU_COUNT"] = "1";
  std::string& libraries = environment["LD_LIBRARY_PATH"];
  libraries = (buildFolder() / "lib/opencl").string() + (libraries.empty() ? "" : ':' + libraries);
}

}  // namespace gpulab
