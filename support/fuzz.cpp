#include "support/fuzz.h"

#include <cstdlib>
#include <ctime>
#include <fstream>
#include <utility>

namespace gpulab {
namespace {

std::uint64_t setting(const char* name) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : 0;
}

}  // namespace

Mutator::Mutator(std::vector<std::string> samples, std::vector<std::string> words,
                 std::uint64_t seed)
    : samples_(std::move(samples)), words_(std::move(words)), random_(seed) {}

std::string Mutator::next() {
  std::string text = samples_[below(samples_.size())];
  for (std::size_t edits = 1 + below(1 + below(6)); edits > 0; --edits) edit(text);
  return text;
}

std::string_view Mutator::pieceOf(std::string_view text) {
  const std::size_t start = below(text.size());
  return text.substr(start, 1 + below(1U << below(9)));
}

// Close to zero or to a power of two, as little-endian bytes.
std::string Mutator::edgeInteger() {
  std::string bytes(1U << below(4), '\0');
  std::uint64_t value = below(2);
  value <<= below(8 * bytes.size());
  value += below(3) - 1;
  for (char& byte : bytes) byte = static_cast<char>(std::exchange(value, value >> 8));
  return bytes;
}

void Mutator::edit(std::string& text) {
  enum Edit { flipBit, setByte, setInteger, erase, truncate, splice, repeat, insertWord, count };
  const std::size_t at = below(text.size());
  switch (below(count)) {
    case flipBit:
      if (!text.empty()) text[at] = static_cast<char>(text[at] ^ 1 << below(8));
      break;
    case setByte:
      text.replace(at, 1, 1, static_cast<char>(random_()));
      break;
    case setInteger: {
      const std::string bytes = edgeInteger();
      text.replace(at - at % bytes.size(), bytes.size(), bytes);
      break;
    }
    case erase:
      text.erase(at, 1 + below(1U << below(7)));
      break;
    case truncate:
      text.resize(at);
      break;
    case splice:
      text.insert(at, pieceOf(samples_[below(samples_.size())]));
      break;
    case repeat: {
      const std::string piece(pieceOf(text));
      const std::size_t start = text.find(piece);
      for (std::size_t n = 1 + below(1U << below(9)); n > 0; --n) text.insert(start, piece);
      break;
    }
    default:
      if (words_.empty()) break;
      const std::string& word = words_[below(words_.size())];
      text.replace(at, below(2) * word.size(), word);
  }
}

void fuzz(std::vector<std::string> samples, std::vector<std::string> words, unsigned rounds,
          const std::function<void(std::string_view)>& consume) {
  Mutator mutator(std::move(samples), std::move(words), setting("GPULAB_FUZZ_SEED"));
  const char* savedInput = std::getenv("GPULAB_FUZZ_INPUT");
  const auto duration = static_cast<std::clock_t>(setting("GPULAB_FUZZ_SECONDS") * CLOCKS_PER_SEC);
  const std::clock_t deadline = std::clock() + duration;
  for (std::uint64_t round = 0; round < rounds || std::clock() < deadline; ++round) {
    const std::string variant = mutator.next();
    if (savedInput) std::ofstream(savedInput, std::ios::binary) << variant;
    const std::vector<char> exact(variant.begin(), variant.end());
    consume({exact.data(), exact.size()});
  }
}

}  // namespace gpulab
