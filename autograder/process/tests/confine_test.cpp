#include <arpa/inet.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <thread>

#include "autograder/process/system.h"
#include "autograder/process/tests/misbehave.h"
#include "support/files.h"

namespace gpulab {
namespace {

namespace fs = std::filesystem;

// A course whose toolchain lies inside it, as it does by default. Anybody may read all of it.
struct Course {
  TemporaryFolder folder;
  fs::path root = folder.path() / "course";
  ScratchFolder scratch;

  Course() {
    for (const char* file : {"toolchain/header", "solutions/answer", "notes"})
      writeFile(root / file, "text");
    fs::permissions(folder.path(), fs::perms::all);
    for (const auto& entry : fs::recursive_directory_iterator(folder.path()))
      fs::permissions(entry, fs::perms(0755));
  }

  bool allows(const std::string& deed, const std::string& argument = "") const {
    Command command = misbehaving(scratch, deed, argument);
    command.confinement->read = {root / "toolchain"};
    command.confinement->secrets = {root};
    return runProcess(command).succeeded();
  }
};

// Proves that the deed works at all, so that its failure means something.
bool worksUnconfined(const Course& course, const std::string& deed, const std::string& argument) {
  Command command = misbehaving(course.scratch, deed, argument);
  command.confinement.reset();
  return runProcess(command).succeeded();
}

void checkFiles(const Course& course) {
  CHECK(course.allows("read", course.root / "toolchain/header"));
  CHECK(course.allows("write", "own-file"));
  CHECK_FALSE(course.allows("read", course.root / "solutions/answer"));
  CHECK_FALSE(course.allows("read", course.root / "toolchain/../notes"));
  CHECK_FALSE(course.allows("symlink", course.root / "notes"));
  for (const char* deed : {"write", "truncate", "chmod", "remove"}) {
    CAPTURE(deed);
    CHECK_FALSE(course.allows(deed, course.root / "toolchain/header"));
  }
  CHECK(readFile(course.root / "toolchain/header") == "text");
}

void checkOtherProcesses(const Course& course) {
  Command waiting = misbehaving(course.scratch, "threads");
  waiting.arguments = {"sh", "-c", "echo $$ >pid; exec /bin/sleep 60"};
  const Process device(waiting);
  const fs::path idFile = course.scratch.path() / "pid";
  while (!fs::exists(idFile) || fs::is_empty(idFile)) std::this_thread::yield();
  const std::string id = std::to_string(std::stoi(readFile(idFile)));

  CHECK(worksUnconfined(course, "signal", id));
  CHECK_FALSE(course.allows("signal", id));
  CHECK_FALSE(course.allows("trace", id));
  CHECK_FALSE(course.allows("read", "/proc/" + id + "/mem"));
  CHECK_FALSE(course.allows("signal", std::to_string(::getpid())));
  CHECK_FALSE(course.allows("read", "/proc/" + std::to_string(::getpid()) + "/environ"));
}

// Both changes hold for one thread and its children. Returns false where we may not make them.
bool hideLandlockAndSharedFolders(const fs::path& programs) {
  const bool hasOtherUsers = ::chown(ScratchFolder().path().c_str(), 1, 1) == 0;
  if (!hasOtherUsers || ::unshare(CLONE_NEWNS) != 0 ||
      ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
    return false;
  for (const char* folder :
       {"/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run", "/home", "/root"}) {
    if (programs.string().starts_with(folder)) return false;
    if (fs::exists(folder) && ::mount("tmpfs", folder, "tmpfs", 0, nullptr) != 0) return false;
  }
  scmp_filter_ctx filter = ::seccomp_init(SCMP_ACT_ALLOW);
  ::seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
  const bool loaded = ::seccomp_load(filter) == 0;
  ::seccomp_release(filter);
  return loaded;
}

TEST_CASE("a confined child touches only what its policy lists") {
  const Course course;
  CHECK(whyCannotConfine() == std::nullopt);
  CHECK(worksUnconfined(course, "read", course.root / "solutions/answer"));
  checkFiles(course);
  CHECK_FALSE(course.allows("write", course.folder.path() / "outside"));
}

TEST_CASE("a secret stays hidden inside a folder that is allowed") {
  const Course course;
  Command command = misbehaving(course.scratch, "read", course.root / "notes");
  command.confinement->read = {course.root};
  command.confinement->secrets = {course.root / "solutions"};
  CHECK(runProcess(command).succeeded());
  command.arguments.back() = course.root / "solutions/answer";
  CHECK_FALSE(runProcess(command).succeeded());
}

TEST_CASE("a confined child cannot reach other processes") { checkOtherProcesses(Course()); }

TEST_CASE("a confined child cannot reach a listener, even with the GPU allowed") {
  const Course course;
  const auto listenOn = [](auto& address, int family) {
    OwnedDescriptor listener(::socket(family, SOCK_STREAM, 0));
    socklen_t size = sizeof address;
    auto* general = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(::bind(listener.number(), general, size) == 0);
    REQUIRE(::listen(listener.number(), 8) == 0);
    ::getsockname(listener.number(), general, &size);
    return listener;
  };
  sockaddr_in port{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  sockaddr_un path{AF_UNIX};
  (course.scratch.path() / "socket").string().copy(path.sun_path, sizeof path.sun_path - 1);
  const std::array listeners{listenOn(port, AF_INET), listenOn(path, AF_UNIX)};

  const std::map<std::string, std::string> targets{
      {"connect-port", std::to_string(ntohs(port.sin_port))}, {"connect-path", path.sun_path}};
  for (const auto& [deed, target] : targets) {
    CHECK(worksUnconfined(course, deed, target));
    CHECK_FALSE(course.allows(deed, target));
    Command command = misbehaving(course.scratch, deed, target);
    command.confinement->gpu = true;
    CHECK(runProcess(command).code == 1);
  }
}

TEST_CASE("root confines without Landlock") {
  bool possible = false;
  std::thread([&] {
    possible = hideLandlockAndSharedFolders(fs::read_symlink("/proc/self/exe"));
    if (!possible) return;
    const Course course;
    fs::permissions(course.root, fs::perms::owner_all);  // like a home folder
    writeFile("/home/someone/diary", "text");
    writeFile("/tmp/public", "text");
    CHECK(course.allows("read", "/tmp/public"));  // so Landlock is really off
    CHECK_FALSE(course.allows("be-root"));
    checkFiles(course);
    checkOtherProcesses(course);
    CHECK_FALSE(course.allows("read", "/home/someone/diary"));
    CHECK_FALSE(course.allows("write", "/tmp/outside"));

    Command unreachable = misbehaving(course.scratch, "read", "");
    const TemporaryFolder closed;
    writeFile(closed.path() / "file", "text");
    unreachable.confinement->read = {closed.path() / "file"};
    CHECK_THROWS_WITH(runProcess(unreachable), Catch::Matchers::ContainsSubstring("no Landlock"));
  }).join();
  if (!possible) SKIP("needs root, mount namespaces and a build outside /tmp and home folders");
}

}  // namespace
}  // namespace gpulab
