#include "autograder/process/wire.h"

#include <sys/socket.h>

#include <cerrno>
#include <type_traits>

namespace gpulab::process {
namespace {

// Each structure lists its fields once, for writing and reading alike.
void fields(auto& archive, Confinement& c) {
  archive(c.read, c.execute, c.write, c.secrets, c.gpu, c.compiler);
}
void fields(auto& archive, Command& c) {
  archive(c.arguments, c.environment, c.folder, c.descriptors, c.output, c.limits, c.confinement);
}
void fields(auto& archive, Report& report) {
  Outcome& o = report.outcome;
  archive(report.error, o.end, o.code, o.reason, o.output, o.errors, o.wallTime, o.cpuTime,
          o.peakMemoryBytes);
}

class Archive {
 public:
  explicit Archive(std::string received) : bytes_(std::move(received)), reading_(true) {}
  Archive() = default;

  void operator()(auto&... values) { (transfer(values), ...); }
  const std::string& bytes() const { return bytes_; }

 private:
  void transferBytes(void* data, std::size_t size) {
    if (reading_)
      position_ += bytes_.copy(static_cast<char*>(data), size, position_);
    else
      bytes_.append(static_cast<const char*>(data), size);
  }
  void transferSize(auto& container) {
    std::size_t size = container.size();
    transfer(size);
    container.resize(size);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void transfer(T& value) {
    transferBytes(&value, sizeof value);
  }
  void transfer(std::string& text) {
    transferSize(text);
    transferBytes(text.data(), text.size());
  }
  void transfer(std::filesystem::path& path) {
    std::string text = path;
    transfer(text);
    path = text;
  }
  template <class T>
  void transfer(std::vector<T>& values) {
    transferSize(values);
    for (T& value : values) transfer(value);
  }
  template <class T>
  void transfer(std::map<T, T>& map) {
    std::vector<std::pair<T, T>> entries(map.begin(), map.end());
    transferSize(entries);
    for (auto& [key, value] : entries) (*this)(key, value);
    map = {entries.begin(), entries.end()};
  }
  void transfer(std::optional<Confinement>& confinement) {
    bool present = confinement.has_value();
    transfer(present);
    if (present) fields(*this, confinement ? *confinement : confinement.emplace());
  }

  std::string bytes_;
  std::size_t position_ = 0;
  bool reading_ = false;
};

template <class Byte>
bool transferAll(auto call, int socket, Byte* data, std::size_t size) {
  while (size > 0) {
    const ssize_t done = call(socket, data, size, MSG_NOSIGNAL);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    data += done;
    size -= done;
  }
  return true;
}

bool sendFields(int socket, auto& message) {
  Archive archive;
  fields(archive, message);
  const std::size_t size = archive.bytes().size();
  return transferAll(::send, socket, reinterpret_cast<const char*>(&size), sizeof size) &&
         transferAll(::send, socket, archive.bytes().data(), size);
}

bool receiveFields(int socket, auto& message) {
  std::size_t size = 0;
  if (!transferAll(::recv, socket, reinterpret_cast<char*>(&size), sizeof size)) return false;
  std::string bytes(size, '\0');
  if (!transferAll(::recv, socket, bytes.data(), size)) return false;
  Archive archive(std::move(bytes));
  fields(archive, message);
  return true;
}

}  // namespace

bool sendMessage(int socket, Command command) { return sendFields(socket, command); }
bool sendMessage(int socket, Report report) { return sendFields(socket, report); }
bool receiveMessage(int socket, Command& command) { return receiveFields(socket, command); }
bool receiveMessage(int socket, Report& report) { return receiveFields(socket, report); }

}  // namespace gpulab::process
