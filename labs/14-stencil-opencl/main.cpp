// The stencil as a program of its own, with Parboil's command line, files and timers.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "opencl.h"

// Generated from lab.toml: it declares host.cpp's `stencil`.
#include "entries.h"

namespace {

using Grid = std::vector<float>;
using Path = std::filesystem::path;
using Clock = std::chrono::steady_clock;

constexpr float kC0 = 1.0f / 6;
constexpr float kC1 = kC0 / 6;
constexpr int kLongestSide = 2048;
constexpr size_t kMostCells = size_t{1} << 27;
constexpr const char* kUsage = "usage: -i in.bin [-o out.bin] [--] nx ny nz steps";

struct Job {
  Path input;
  Path output;
  int nx = 0, ny = 0, nz = 0, steps = 0;

  size_t cells() const { return static_cast<size_t>(nx) * ny * nz; }
};

// In seconds. Compute is the host's own work: building the kernel and checking the result.
struct Timers {
  double io = 0, kernel = 0, copy = 0, compute = 0;
  Clock::time_point last = Clock::now();

  void chargeTo(double& timer) {
    const Clock::time_point now = Clock::now();
    timer += std::chrono::duration<double>(now - std::exchange(last, now)).count();
  }
};

int numberOf(const std::string& name, const char* text, int most) {
  int value = 0;
  const char* end = text + strlen(text);
  if (std::from_chars(text, end, value).ptr == end && value >= 1 && value <= most) return value;
  throw std::runtime_error(name + " must be a whole number from 1 to " + std::to_string(most));
}

Job parseArguments(int argc, char** argv) {
  Job job;
  for (int option = 0; (option = getopt(argc, argv, "i:o:")) != -1;) {
    if (option == '?') throw std::runtime_error(kUsage);
    (option == 'i' ? job.input : job.output) = optarg;
  }
  if (job.input.empty() || argc - optind != 4) throw std::runtime_error(kUsage);
  job.nx = numberOf("nx", argv[optind], kLongestSide);
  job.ny = numberOf("ny", argv[optind + 1], kLongestSide);
  job.nz = numberOf("nz", argv[optind + 2], kLongestSide);
  job.steps = numberOf("steps", argv[optind + 3], std::numeric_limits<int>::max());
  if (job.cells() > kMostCells) throw std::runtime_error("a grid may have at most 2^27 cells");
  return job;
}

// An input is bare floats. An output or a .gold file starts with their count, in four bytes.
Grid readGrid(const Path& file, size_t cells, bool counted) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot open " + file.string());
  const size_t expected = (cells + counted) * sizeof(float);
  if (const size_t size = std::filesystem::file_size(file); size != expected) {
    throw std::runtime_error(file.string() + " has " + std::to_string(size) +
                             " bytes, but this grid takes " + std::to_string(expected));
  }
  uint32_t count = cells;
  Grid grid(cells);
  if (counted) stream.read(reinterpret_cast<char*>(&count), sizeof count);
  stream.read(reinterpret_cast<char*>(grid.data()), cells * sizeof(float));
  if (!stream) throw std::runtime_error("cannot read " + file.string());
  if (count == cells) return grid;
  throw std::runtime_error(file.string() + " does not start with the number of cells");
}

void writeGrid(const Path& file, const Grid& grid) {
  std::ofstream stream(file, std::ios::binary);
  const uint32_t count = grid.size();
  stream.write(reinterpret_cast<const char*>(&count), sizeof count);
  stream.write(reinterpret_cast<const char*>(grid.data()), grid.size() * sizeof(float));
  if (!stream.flush()) throw std::runtime_error("cannot write " + file.string());
}

cl_mem bufferOf(const OpenCl& cl, const Grid& grid) {
  const size_t bytes = grid.size() * sizeof(float);
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  CL_CHECK(status);
  CL_CHECK(
      clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, bytes, grid.data(), 0, nullptr, nullptr));
  return buffer;
}

Grid runOnDevice(const Job& job, const Grid& input, Timers& timers) {
  const OpenCl cl = openDevice(KERNEL_FILE);
  Grid result(input.size(), NAN);  // So that a cell that is never written shows.
  timers.chargeTo(timers.compute);

  const cl_mem buffers[] = {bufferOf(cl, input), bufferOf(cl, result), bufferOf(cl, result)};
  const auto [in, out, scratch] = buffers;
  timers.chargeTo(timers.copy);

  stencil(cl, in, out, scratch, job.nx, job.ny, job.nz, job.steps, kC0, kC1);
  CL_CHECK(clFinish(cl.queue));  // Until here the launches were only queued.
  timers.chargeTo(timers.kernel);

  CL_CHECK(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, result.size() * sizeof(float),
                               result.data(), 0, nullptr, nullptr));
  for (cl_mem buffer : buffers) CL_CHECK(clReleaseMemObject(buffer));
  timers.chargeTo(timers.copy);
  return result;
}

// A step is off by at most four epsilons of the largest input, and shrinks earlier errors
// threefold. The gold file has such errors too.
bool matches(const Job& job, const Grid& input, const Grid& result, const Grid& gold) {
  const auto [lowest, highest] = std::minmax_element(input.begin(), input.end());
  const float tolerance = 12 * std::numeric_limits<float>::epsilon() * std::max(-*lowest, *highest);
  size_t wrong = 0;
  for (size_t i = 0; i < gold.size(); ++i) {
    if (std::abs(result[i] - gold[i]) <= tolerance) continue;
    if (++wrong > 1) continue;
    printf("cell (%zu, %zu, %zu): expected %.9g, got %.9g\n", i % job.nx, i / job.nx % job.ny,
           i / job.nx / job.ny, gold[i], result[i]);
  }
  printf("%s: %zu of %zu cells differ\n", wrong == 0 ? "Pass" : "Mismatch", wrong, gold.size());
  return wrong == 0;
}

bool run(const Job& job) {
  Timers timers;
  const Grid input = readGrid(job.input, job.cells(), false);
  const Path goldFile = Path(job.input).replace_extension(".gold");
  const Grid gold = exists(goldFile) ? readGrid(goldFile, job.cells(), true) : Grid();
  timers.chargeTo(timers.io);

  const Grid result = runOnDevice(job, input, timers);
  if (gold.empty()) printf("Not checked: there is no %s\n", goldFile.c_str());
  const bool passed = gold.empty() || matches(job, input, result, gold);
  timers.chargeTo(timers.compute);

  if (!job.output.empty()) writeGrid(job.output, result);
  timers.chargeTo(timers.io);

  printf("IO        : %f\nKernel    : %f\nCopy      : %f\nCompute   : %f\nTimer Wall Time: %f\n",
         timers.io, timers.kernel, timers.copy, timers.compute,
         timers.io + timers.kernel + timers.copy + timers.compute);
  return passed;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(parseArguments(argc, argv)) ? 0 : 1;
  } catch (const std::exception& error) {
    fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
