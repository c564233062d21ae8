#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include "autograder/lab/element.h"

namespace gpulab {

// A view of packed numbers.
struct Values {
  Element element;
  std::string_view bytes;

  std::size_t size() const { return bytes.size() / element.size; }
  std::string_view bytesAt(std::size_t index) const {
    return bytes.substr(index * element.size, element.size);
  }
  // One of `parts` equal parts.
  Values part(std::size_t index, std::size_t parts) const {
    return {element, bytes.substr(index * (bytes.size() / parts), bytes.size() / parts)};
  }

  double operator[](std::size_t index) const {
    return visitElement(element, [&](auto value) {
      std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
      return static_cast<double>(value);
    });
  }
  std::string text(std::size_t index) const;
};

// Appends `value`, which the element holds, to packed numbers.
void appendValue(std::string& bytes, Element element, double value);
double roundedTo(Element element, double value);

}  // namespace gpulab
