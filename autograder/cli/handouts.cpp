#include <cstdio>
#include <filesystem>

#include "autograder/cli/command.h"
#include "autograder/handouts/site.h"
#include "autograder/lab/faults.h"
#include "support/format.h"

namespace gpulab {
namespace {

class HandoutsCommand : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("DIR", folder_, "The folder to write the site in");
    arguments.required();
  }

  int run() override {
    const std::filesystem::path folder = std::filesystem::absolute(folder_);
    writeHandoutSite(findCourse(), folder);
    std::puts(formatted("Open {} in a browser.", displayPath(folder / "index.html")).c_str());
    return 0;
  }

 private:
  std::string folder_;
};

}  // namespace

std::unique_ptr<Subcommand> handoutsCommand() { return std::make_unique<HandoutsCommand>(); }

}  // namespace gpulab
