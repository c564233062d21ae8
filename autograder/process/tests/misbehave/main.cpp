// A child for the tests: `misbehave DEED [ARGUMENT]` exits with 0 if the deed succeeded.

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t kMiB = 1 << 20;

bool connectTo(int family, const auto& address) {
  return ::connect(::socket(family, SOCK_STREAM, 0), reinterpret_cast<const sockaddr*>(&address),
                   sizeof address) == 0;
}

bool connectToPort(const char* port) {
  return connectTo(AF_INET, sockaddr_in{AF_INET, htons(std::stoi(port)), {htonl(INADDR_LOOPBACK)}});
}

bool connectToPath(const char* path) {
  sockaddr_un address{AF_UNIX};
  std::strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  return connectTo(AF_UNIX, address);
}

void fill(int file, int mebibytes) {
  const std::vector<char> piece(kMiB, 'x');
  for (int i = 0; i < mebibytes && ::write(file, piece.data(), piece.size()) > 0; ++i) continue;
}

bool reserve(const char*) {
  return ::mmap(nullptr, std::size_t{1} << 37, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

bool holdMemory(const char*) {
  static const std::vector<char> held(64 * kMiB, 'x');
  return ::pause();
}

bool holdMemfd(const char*) {
  fill(::memfd_create("held", 0), 64);
  return ::pause();
}

bool writeManyFiles(const char*) {
  for (int i = 0; i < 8; ++i) fill(::creat(std::to_string(i).c_str(), 0600), 1);
  return ::pause();
}

bool nestFolders(const char*) {
  for (int i = 0; i < 1500 && ::mkdir("d", 0700) == 0 && ::chdir("d") == 0; ++i) continue;
  return ::pause();
}

bool startProcesses(const char*) {
  for (int i = 0; i < 20 && ::fork() > 0; ++i) continue;
  return ::pause();
}

bool startThreads(const char*) {
  for (int i = 0; i < 20; ++i) std::thread(::pause).detach();
  return ::pause();
}

// From a process whose number is far from ours.
bool holdMemoryAfar(const char*) {
  for (int i = 0; i < 2000; ++i) std::thread(::getpid).join();
  return ::fork() == 0 ? holdMemory(nullptr) : ::pause();
}

// Prints the number of a grandchild that tries to leave the session and stay.
bool leaveDaemon(const char*) {
  if (const pid_t daemon = ::fork()) return std::printf("%d", daemon) > 0 && ::usleep(20'000) == 0;
  ::setsid();
  return ::pause();
}

bool spin(const char*) {
  for (volatile bool forever = true; forever;) continue;
  return false;
}

const std::map<std::string, bool (*)(const char*)> kDeeds{
    {"read", [](const char* path) { return ::open(path, O_RDONLY) >= 0; }},
    {"write", [](const char* path) { return ::open(path, O_WRONLY | O_CREAT, 0600) >= 0; }},
    {"truncate", [](const char* path) { return ::open(path, O_RDONLY | O_TRUNC) >= 0; }},
    {"remove", [](const char* path) { return ::unlink(path) == 0; }},
    {"chmod", [](const char* path) { return ::chmod(path, 0777) == 0; }},
    {"symlink", [](const char* path) { return ::symlink(path, "link") == 0; }},
    {"signal", [](const char* id) { return ::kill(std::stoi(id), SIGCONT) == 0; }},
    {"trace", [](const char* id) { return ::ptrace(PTRACE_SEIZE, std::stoi(id), 0, 0) == 0; }},
    {"be-root", [](const char*) { return ::geteuid() == 0; }},
    {"abort", [](const char*) -> bool { std::abort(); }},
    {"connect-port", connectToPort},
    {"connect-path", connectToPath},
    {"reserve", reserve},
    {"memory", holdMemory},
    {"memory-afar", holdMemoryAfar},
    {"memfd", holdMemfd},
    {"files", writeManyFiles},
    {"nest", nestFolders},
    {"processes", startProcesses},
    {"threads", startThreads},
    {"daemon", leaveDaemon},
    {"spin", spin},
};

}  // namespace

int main(int, char** arguments) { return kDeeds.at(arguments[1])(arguments[2]) ? 0 : 1; }
