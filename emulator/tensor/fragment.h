#pragma once

// How the elements of a matrix are dealt to the registers of a warp.

#include <vector>

#include "emulator/isa/form.h"

namespace gpulab::tensor {

using namespace isa;

enum class Instructions : u8 { wmma, mma, sparseMma };
enum class Matrix : u8 { a, b, accumulator };

// D = A × B + C, where A is m × k and B is k × n.
struct Shape {
  Instructions instructions;
  unsigned bits;  // of an element of A or B
  unsigned m, n, k;
};

// Shapes go by number, which fits a handler's mode.
const Shape& shapeAt(unsigned number);
// Uses up a modifier such as .m16n8k8. `bits` is 0 where the factors are not known.
unsigned takeShape(Decoder& decoder, Instructions instructions, unsigned bits);

unsigned bitsOf(Type type);

struct Position {
  unsigned row, column;
};

// A fragment is a series of tiles. A tile has 8 rows; four neighbouring lanes share a row, and each
// holds `run` neighbouring elements of it. Tiles go down a band of 8 or 16 rows, then along the
// band, then on to the next band.
struct Fragment {
  Fragment(const Shape& shape, Matrix matrix, unsigned elementBits);

  unsigned tiles() const { return rows / 8 * (columns / (4 * run)); }
  unsigned registerBits() const { return bits == 64 ? 64 : 32; }
  unsigned registersPerTile() const { return run * bits / registerBits(); }
  unsigned registers() const { return tiles() * registersPerTile(); }

  // Of a lane's first element in a tile.
  Position positionOf(unsigned tile, unsigned lane) const {
    const unsigned down = bandRows / 8;
    const unsigned perBand = down * (columns / (4 * run));
    return {tile / perBand * bandRows + tile % down * 8 + lane / 4,
            (tile % perBand / down * 4 + lane % 4) * run};
  }

  unsigned bits;
  unsigned run;
  bool flipped;  // the tiles cover the transpose of the matrix
  unsigned rows;
  unsigned columns;
  unsigned bandRows;
};

// How long the operand's {list} is. An f16 factor of wmma repeats its registers to fill eight.
unsigned listedRegisters(const Shape& shape, Matrix matrix, Type type);

// The registers of a {list} of elements of `type`. Throws Unsupported unless there are `count`.
std::vector<Value> inputsOf(Decoder& decoder, std::size_t operand, Type type, unsigned count);
std::vector<Value> outputsOf(Decoder& decoder, std::size_t operand, Type type, unsigned count);
// The type of a register that holds elements of this type.
Type registerTypeOf(Type element);

}  // namespace gpulab::tensor
