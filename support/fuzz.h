#pragma once

// A seeded mutation fuzzer, for code that must survive any bytes.

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

// Makes variants of well-formed samples. The same seed gives the same variants on any machine.
class Mutator {
 public:
  // `words` are fragments worth inserting, such as keywords. `samples` must not be empty.
  Mutator(std::vector<std::string> samples, std::vector<std::string> words, std::uint64_t seed);

  // A sample with a few random edits.
  std::string next();

 private:
  std::size_t below(std::size_t limit) { return limit == 0 ? 0 : random_() % limit; }
  std::string_view pieceOf(std::string_view text);
  std::string edgeInteger();
  void edit(std::string& text);

  std::vector<std::string> samples_;
  std::vector<std::string> words_;
  std::mt19937_64 random_;
};

// Calls `consume` on `rounds` variants, each in a buffer of exactly its size, so that a sanitizer
// sees any overrun. For a longer search, GPULAB_FUZZ_SECONDS sets a CPU time to go on for and
// GPULAB_FUZZ_SEED the seed; each variant is first saved to the file GPULAB_FUZZ_INPUT, if set.
void fuzz(std::vector<std::string> samples, std::vector<std::string> words, unsigned rounds,
          const std::function<void(std::string_view)>& consume);

}  // namespace gpulab
