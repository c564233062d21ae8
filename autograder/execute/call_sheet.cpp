#include "autograder/execute/call_sheet.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "autograder/data/values.h"
#include "support/format.h"

namespace gpulab {
namespace {

// Enough for the alignment that cudaMalloc promises, and for any OpenCL sub-buffer.
constexpr std::uint64_t kAlignment = 512;
constexpr std::uint64_t kLargestGuard = 1 << 20;

std::uint64_t aligned(std::uint64_t bytes) {
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

std::string poison(std::uint64_t size) {
  std::string bytes(size, '\0');
  for (std::uint64_t i = 0; i < size; ++i) bytes[i] = kPoison[i % kPoison.size()];
  return bytes;
}

// Neighbouring buffers' bands differ, or an overrun that copies one to another would not show.
std::string guardBand(std::uint64_t size, std::size_t buffer) {
  std::string bytes = poison(size);
  for (std::uint64_t i = 0; i < size; i += kPoison.size())
    bytes[i] = static_cast<char>(bytes[i] + 1 + buffer % 64);
  return bytes;
}

[[noreturn]] void fail() {
  throw MachineFault(formatted("cannot share a case's data: {}", std::strerror(errno)));
}

}  // namespace

CallSheet::CallSheet(const Case& testCase, bool onGpu)
    : CallSheet({.entry = static_cast<std::uint32_t>(testCase.entry),
                 .onGpu = onGpu,
                 .calls = testCase.calls()}) {}

CallSheet::CallSheet(const sheet::Header& header)
    : descriptor_(memfd_create("call-sheet", MFD_CLOEXEC)), end_(sizeof header_), header_(header) {
  if (descriptor_ < 0) fail();
}

CallSheet::~CallSheet() { close(descriptor_); }

std::size_t CallSheet::addBuffer(sheet::Memory memory, std::uint64_t size, std::string_view initial,
                                 bool restored) {
  // A sweep has buffers for each call, so they share the room.
  const std::uint64_t guard =
      aligned(std::clamp<std::uint64_t>(size, 1, kLargestGuard / header_.calls));
  end_ = aligned(end_);
  const std::string band = guardBand(guard, buffers_.size());
  buffers_.push_back({memory, restored, end_, guard, size});
  append(band);
  append(initial);
  append(poison(size - initial.size()));
  append(band);
  return buffers_.size() - 1;
}

std::size_t CallSheet::addEmulatorBuffer(std::uint64_t address) {
  buffers_.push_back({.memory = sheet::Memory::emulator, .offset = address});
  return buffers_.size() - 1;
}

void CallSheet::passBuffer(std::size_t buffer) { slots_.push_back({.buffer = buffer}); }

void CallSheet::passScalar(Element element, double value) {
  std::string bytes;
  appendValue(bytes, element, value);
  std::memcpy(slots_.emplace_back().value, bytes.data(), bytes.size());
}

void CallSheet::attachTo(Command& command) {
  end_ = aligned(end_);
  header_.slotsPerCall = slots_.size() / header_.calls;
  header_.slotsOffset = append(bytesOf(std::span(slots_)));
  header_.buffers = buffers_.size();
  header_.buffersOffset = append(bytesOf(std::span(buffers_)));
  write(0, bytesOf(std::span(&header_, 1)));
  command.descriptors[descriptor_] = descriptor_;
  command.arguments.insert(command.arguments.begin() + 1, std::to_string(descriptor_));
}

sheet::Outcome CallSheet::outcome() const {
  sheet::Outcome outcome;
  std::memcpy(&outcome, read(0, sizeof outcome).data(), sizeof outcome);
  return outcome;
}

std::string CallSheet::contents(std::size_t buffer, std::uint64_t bytes) const {
  return read(buffers_[buffer].offset + buffers_[buffer].guard, bytes);
}

std::optional<std::int64_t> CallSheet::overrun(std::size_t index) const {
  const sheet::Buffer& buffer = buffers_[index];
  const std::string intact = guardBand(buffer.guard, index);
  for (const std::uint64_t band : {buffer.guard + buffer.size, std::uint64_t{0}}) {
    const std::string now = read(buffer.offset + band, buffer.guard);
    const auto changed = std::ranges::mismatch(now, intact).in1;
    if (changed == now.end()) continue;
    return static_cast<std::int64_t>(band - buffer.guard) + (changed - now.begin());
  }
  return std::nullopt;
}

std::uint64_t CallSheet::append(std::string_view bytes) {
  write(end_, bytes);
  return std::exchange(end_, end_ + bytes.size());
}

void CallSheet::write(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) fail();
    bytes.remove_prefix(written);
    offset += written;
  }
}

// Never by a mapping: the runner may have shortened the sheet. What it cut off reads as zeros.
std::string CallSheet::read(std::uint64_t offset, std::uint64_t size) const {
  std::string bytes(size, '\0');
  for (std::uint64_t done = 0; done < size;) {
    const ssize_t got =
        pread(descriptor_, &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (got < 0) fail();
    if (got == 0) break;
    done += got;
  }
  return bytes;
}

}  // namespace gpulab
