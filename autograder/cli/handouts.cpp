#include <filesystem>

#include "autograder/cli/command.h"
#include "autograder/cli/student.h"
#include "autograder/handouts/site.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

class HandoutsCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("DIR", folder_, "The folder to write the site in");
    arguments.required();
  }

  int run() override {
    const std::filesystem::path folder = std::filesystem::absolute(folder_);
    writeHandoutSite(findCourse(), folder);
    show(formatted("Open {} in a browser.\n", printable((folder / "index.html").string())));
    return 0;
  }

 private:
  std::string folder_;
};

}  // namespace

std::unique_ptr<Subcommand> handoutsCommand() { return std::make_unique<HandoutsCommand>(); }

}  // namespace gpulab
