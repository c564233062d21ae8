#include "autograder/lab/digest.h"

#include <openssl/sha.h>

#include <array>

#include "support/format.h"

namespace gpulab {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  std::string text;
  for (const unsigned byte : digest) text += formatted("{:02x}", byte);
  return text;
}

std::string fingerprint(std::initializer_list<std::string_view> parts) {
  constexpr std::size_t kDigits = 16;
  std::string digests;
  for (const std::string_view part : parts) digests += sha256(part);
  return sha256(digests).substr(0, kDigits);
}

}  // namespace gpulab
