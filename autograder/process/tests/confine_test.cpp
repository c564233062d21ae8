#include <arpa/inet.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <thread>

#include "autograder/process/system.h"
#include "autograder/process/tests/misbehave.h"
#include "autograder/process/warden/acl.h"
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

  Command command(const ScratchFolder& place, const std::string& deed,
                  const std::string& argument) const {
    Command command = misbehaving(place, deed, argument);
    command.confinement->read = {root / "toolchain"};
    command.confinement->secrets = {root};
    return command;
  }

  bool allows(const std::string& deed, const std::string& argument = "") const {
    return runProcess(command(scratch, deed, argument)).succeeded();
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

// A confined shell that has said a process's number, and then waits.
struct Waiting {
  ScratchFolder scratch;  // of the same user as the course's, as the device's and the runner's are
  std::optional<Process> process;
  std::string id;

  Waiting(const Course& course, const std::string& whose, const std::string& then) {
    Command command = course.command(scratch, "", "");
    command.arguments = {"sh", "-c", "echo " + whose + " >id; " + then};
    process.emplace(command);
    const fs::path file = scratch.path() / "id";
    while (!fs::exists(file) || fs::is_empty(file)) std::this_thread::yield();
    id = std::to_string(std::stoi(readFile(file)));
  }
};

void checkOtherProcesses(const Course& course) {
  const Waiting device(course, "$$", "exec /bin/sleep 60");
  const std::string& id = device.id;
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
       {"/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run", "/var/lib", "/home", "/root"}) {
    if (programs.string().starts_with(folder)) return false;
    if (fs::exists(folder) && ::mount("tmpfs", folder, "tmpfs", 0, nullptr) != 0) return false;
  }
  scmp_filter_ctx filter = ::seccomp_init(SCMP_ACT_ALLOW);
  ::seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
  const bool loaded = ::seccomp_load(filter) == 0;
  ::seccomp_release(filter);
  return loaded;
}

void withoutLandlock(const std::function<void()>& test) {
  bool possible = false;
  std::thread([&] {
    possible = hideLandlockAndSharedFolders(fs::read_symlink("/proc/self/exe"));
    if (possible) CHECK_NOTHROW(test());
  }).join();
  if (!possible) SKIP("needs root, mount namespaces and a build outside /tmp and home folders");
}

// The mode and the access control list of each path that fences may touch, scratch folders apart.
std::map<fs::path, std::string> permissionsAround(const Course& course) {
  std::vector<fs::path> paths{"/tmp", "/dev/shm"};
  for (const fs::path& top : {course.folder.path(), fs::path("/home"), fs::path("/var/lib")})
    paths.insert(paths.end(), fs::recursive_directory_iterator(top), {});
  std::map<fs::path, std::string> permissions;
  for (const fs::path& path : paths) {
    std::string list(1024, '\0');
    list.resize(std::max<ssize_t>(
        0, ::getxattr(path.c_str(), "system.posix_acl_access", list.data(), list.size())));
    permissions[path] = std::to_string(std::to_underlying(fs::status(path).permissions())) + list;
  }
  return permissions;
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
  withoutLandlock([] {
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
  });
}

TEST_CASE("root without Landlock leaves every permission as it was") {
  withoutLandlock([] {
    const Course course;
    fs::permissions(course.root, fs::perms::owner_all);
    writeFile("/home/someone/diary", "text");
    REQUIRE(process::addAclEntry(course.root / "notes", 1234, process::Access::read));
    const auto before = permissionsAround(course);

    // One child's end takes nothing from another's fences.
    const std::string pry = "until [ -e go ]; do /bin/sleep 0.01; done; exec /bin/cat ";
    Waiting prying(course, "$$", pry + (course.root / "solutions/answer").string());
    CHECK(permissionsAround(course) != before);
    checkFiles(course);
    writeFile(prying.scratch.path() / "go", "");
    CHECK_THAT(prying.process->wait().errors, Catch::Matchers::ContainsSubstring("denied"));
    CHECK(permissionsAround(course) == before);

    Waiting orphan(course, "$PPID", "exec /bin/sleep 60");
    ::kill(std::stoi(orphan.id), SIGKILL);
    orphan.process.reset();
    CHECK(permissionsAround(course) != before);
    for (int run = 0; run < 100 && permissionsAround(course) != before; ++run)
      course.allows("be-root");
    CHECK(permissionsAround(course) == before);
  });
}

}  // namespace
}  // namespace gpulab
