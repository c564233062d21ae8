#include "emulator/api/connection.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "emulator/api/call.h"
#include "emulator/device/channel.h"
#include "emulator/device/client.h"

namespace gpulab::api {
namespace {

using namespace std::chrono_literals;

struct Connection {
  Connection() {
    const char* descriptors = std::getenv(device::kRunnerVariable);
    int socket = -1;
    if (descriptors != nullptr && std::strchr(descriptors, ',') != nullptr) {
      socket = std::stoi(descriptors);
      file = std::stoi(std::strchr(descriptors, ',') + 1);
      staging = mmap(nullptr, device::kStagingBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                     device::kStagingOffset);
    }
    if (staging == MAP_FAILED) {
      std::fputs("This program was built for gpulab's emulator: start it with `gpulab run`.\n",
                 stderr);
      std::_Exit(EXIT_FAILURE);
    }
    channel = device::Channel(socket);
  }

  device::Channel channel{-1};
  int file = -1;
  void* staging = MAP_FAILED;
  std::uint64_t staged = 0;
  std::size_t repliesDue = 0;
};

// The process that is connected, if any. A forked child is not.
pid_t connectedProcess = 0;

Connection& connection() {
  auto& made = lasting<Connection>();
  if (connectedProcess == 0) connectedProcess = getpid();
  return made;
}

std::string_view receive() {
  const auto message = connection().channel.receive();
  if (!message) exitStopped();
  --connection().repliesDue;
  return *message;
}

void sayGoodbye(int status, void*) {
  const std::unique_lock lock(apiMutex(), 1s);
  if (lock && connectedProcess == getpid()) {
    connection().channel.send(encodeRequest(device::Exit{.failed = status != 0}));
  }
}

// Registered before the program's own handlers and destructors, so that it runs after them.
[[gnu::constructor]] void arrangeGoodbye() { on_exit(sayGoodbye, nullptr); }

}  // namespace

void post(const device::Request& request) {
  if (!connection().channel.send(encodeRequest(request))) exitStopped();
}

void postWithNext(const device::Request& request) {
  connection().channel.queue(encodeRequest(request));
}

device::Reply exchange(const device::Request& request) {
  Connection& link = connection();
  post(request);
  for (++link.repliesDue; link.repliesDue > 1;) receive();
  link.staged = 0;
  return device::decodeReply(receive());
}

std::optional<device::Reply> exchangeWithin(const device::Request& request,
                                            std::chrono::milliseconds patience) {
  Connection& link = connection();
  post(request);
  for (++link.repliesDue; link.channel.readyWithin(patience);) {
    const std::string_view message = receive();
    if (link.repliesDue == 0) return device::decodeReply(message);
  }
  return std::nullopt;
}

int sharedFile() { return connection().file; }

Staging stage(std::uint64_t wantedBytes) {
  Connection& link = connection();
  const std::uint64_t size = std::min(wantedBytes, device::kStagingBytes);
  if (size > device::kStagingBytes - link.staged) ask(device::Drain{});
  const std::uint64_t offset = std::exchange(link.staged, link.staged + size);
  return {static_cast<std::byte*>(link.staging) + offset, {offset, size}};
}

void exitStopped() {
  std::fflush(nullptr);
  std::_Exit(device::kStoppedByFinding);
}

}  // namespace gpulab::api
