#include "autograder/toolchain/opencl.h"

#include "autograder/lab/faults.h"
#include "autograder/toolchain/lab_build.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

fs::path poclPrefix() { return toolchain().pinned / "opencl"; }

}  // namespace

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
