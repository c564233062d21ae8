#pragma once

// Seeded operands for tensor instructions: the same bytes on every machine.

#include <cstddef>
#include <random>
#include <string>
#include <string_view>

namespace gpulab::tensor {

// The kinds of numbers that a trial draws.
enum class Numbers { smallIntegers, nearOne, spread, tiny, huge, special, mostlyZero, any, count };

// `size` bytes of elements of a PTX type, or of sparsity metadata: "pairs", "ordered-pairs" or,
// for tf32, "halves". An accumulator's range is that of a product of `factorType`.
std::string randomOperand(std::string_view type, std::string_view factorType, Numbers numbers,
                          std::size_t size, std::mt19937_64& random);

}  // namespace gpulab::tensor
