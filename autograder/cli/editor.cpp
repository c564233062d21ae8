#include <cstdio>

#include "autograder/cli/command.h"
#include "autograder/cli/student.h"
#include "autograder/report/compile_commands.h"
#include "autograder/toolchain/glue.h"
#include "autograder/toolchain/lab_build.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"

namespace gpulab {
namespace {

// As clang would compile it: clangd knows few of nvcc's flags.
CompileCommand commandFor(const Course& course, const std::filesystem::path& file) {
  const Toolchain& tools = toolchain();
  const std::string compilers = tools.cxx.parent_path().parent_path();
  CompileCommand command{file,
                         {"clang++", "-xcuda", "--cuda-host-only", "-std=c++17",
                          "--cuda-path=" + tools.cudaInclude.parent_path().string(),
                          "--no-cuda-version-check", "-nocudalib", "--gcc-toolchain=" + compilers,
                          "-isystem", tools.ccclInclude(), "-idirafter", tools.boostInclude()}};
  for (const std::string& flag : compileFlagsOf({}, course.includeFolder()))
    command.arguments.push_back(flag);
  command.arguments.insert(command.arguments.end(), {"-c", file});
  return command;
}

class EditorCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("--header", labName_, "Instead, print the entries.h of this lab's own tests");
  }

  int run() override {
    const Course course = findCourse();
    if (!labName_.empty()) {
      std::fputs(entriesHeader(loadLab(course, labName_)).c_str(), stdout);
      return 0;
    }
    const std::vector<std::string> names = course.labNames();
    std::vector<CompileCommand> commands;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::filesystem::path file =
          course.root / "labs" / course.labFolders[i] / (names[i] + ".cu");
      if (std::filesystem::exists(file)) commands.push_back(commandFor(course, file));
    }
    writeFile(course.root / "labs/compile_commands.json", compileCommandsJson(commands));
    return 0;
  }

 private:
  std::string labName_;
};

}  // namespace

std::unique_ptr<Subcommand> editorCommand() { return std::make_unique<EditorCommand>(); }

}  // namespace gpulab
