#include "course.h"

constexpr int kBits = 4;  // Of the key, in one pass.
constexpr int kDigits = 1 << kBits;
constexpr int kWarp = 32;
constexpr int kTile = 256;  // A block has one thread for each pair of its tile.

struct Pairs {
  uint32_t* keys;
  uint32_t* values;
};

__device__ int digitOf(uint32_t key, int shift) { return (key >> shift) % kDigits; }

// YOUR CODE HERE: Bring a scan. This lab needs the exclusive kind, in which an element's result
// leaves out the element itself.

// counts[d * tiles + t] = how many keys of tile t have digit d. Launch one block a tile.
__global__ void countDigits(const uint32_t* keys, int* counts, int n, int shift) {
  // YOUR CODE HERE: Make this tile's histogram, and store it.
}

// How many lower threads of the block hold the same digit. All kTile threads must call it.
__device__ int rankInTile(int digit) {
  // YOUR CODE HERE: Count the equal digits in the lower lanes, and then in the lower warps.
  return 0;
}

// Moves each pair to its place in the order of this pass's digit. `starts` is the scanned counts.
__global__ void scatter(Pairs from, Pairs to, const int* starts, int n, int shift) {
  // YOUR CODE HERE: Find the pair's place from `starts` and its rank, and move it there.
}

// Sorts keys[0..n) into rising order, in place, and moves each value with its key. Pairs with equal
// keys keep their order.
// Both are device pointers. n is any length from 1 to 2^22. Keys use all 32 bits.
void sortPairs(uint32_t* keys, uint32_t* values, int n) {
  // YOUR CODE HERE: For each digit from the lowest, count, scan and scatter into a second pair of
  // arrays. See that the result ends in the caller's, and free what you allocate.
}
