#pragma once

// A lab's bench.toml. docs/benchmarks.md explains each field.

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "autograder/lab/lab.h"

namespace gpulab::bench {

// Random values, spread evenly from one bound to the other.
struct RandomFill {
  Expression from;
  Expression to;
  bool repeats = true;  // a long array may repeat itself
  bool sorted = false;  // in rising order, and so the same in every run
};

// For an input with a structure, which every run must keep.
struct FixedFill {
  Expression at;                     // of the index, `i`
  std::optional<Expression> period;  // after which the elements repeat
};

using Fill = std::variant<RandomFill, FixedFill>;

struct Peer {
  std::string name;
  std::filesystem::path file;  // in the lab's language, or in Python for PyTorch
  std::vector<std::string> libraries;
};

struct BenchPlan {
  Lab lab;  // whose cases are the sizes to time, all of one entry function
  std::map<std::string, Fill> inputs;
  std::vector<std::string> shrinking;         // parameters
  std::optional<Expression> contract;         // holds for the sizes that a student must handle
  std::map<std::string, Expression> derived;  // parameters that follow from the others
  std::optional<Expression> operations;       // of one call
  bool usesTensorCores = false;
  std::vector<Peer> peers;
};

bool hasPlan(const Lab& lab);
// Throws CourseFault.
BenchPlan loadPlan(const Lab& lab);
// Halves each size until its buffers fit, and drops one that then repeats another.
void shrinkToFit(BenchPlan& plan, std::uint64_t bytes);

// What one call cannot avoid.
struct LeastWork {
  double bytes = 0;            // each input read once, and each result written once
  double operations = 0;       // the plan's or the lab's; else one for each input element
  bool onTensorCores = false;  // whose peak rate is not measured
};
LeastWork workOf(const BenchPlan& plan, const Case& size);
// Whether the size is timed with its data left in L2.
bool isWarm(const Case& size);

}  // namespace gpulab::bench
