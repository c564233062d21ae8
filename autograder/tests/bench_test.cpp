#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>
#include <ranges>

#include "autograder/bench/report.h"
#include "autograder/data/dataset.h"
#include "autograder/data/values.h"
#include "autograder/execute/emulation.h"
#include "autograder/execute/language.h"
#include "autograder/judge/speed.h"
#include "autograder/runner/noise.h"
#include "autograder/tests/sample_course.h"
#include "autograder/toolchain/toolchain.h"

namespace gpulab::bench {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using enum Time::Verdict;

const std::string kPlanFile = "labs/01-scale/bench.toml";
constexpr Peaks kPeaks{.bytesPerSecond = 1e12, .flopsPerSecond = 1e13, .cacheBytes = 1e6};

struct BenchCourse : SampleCourse {
  explicit BenchCourse(const std::string& sizes, const std::string& settings = "")
      : SampleCourse("[[case]]\nname = \"n-{n}\"\nn = [5, 6400]\n", settings) {
    write(kPlanFile, R"(format = 1
shrink = ["n"]
inputs.in = { from = 1, to = 2 }
defaults.factor = 3
[[case]]
name = "{n}"
n = )" + sizes + '\n');
  }
};

// What a program that multiplies by `factor` would return, having taken that long.
Series seriesOf(const Workload& workload, float factor, double milliseconds) {
  const Values pattern{{}, workload.patternOf(workload.entry().arguments[0])};
  const Windows windows = workload.windowsOf(workload.entry().arguments[1]);
  std::string out;
  for (const std::uint64_t start : windows.starts) {
    for (std::uint64_t i = start; i < start + windows.length; ++i)
      appendValue(out, {}, factor * pattern[i % pattern.size()]);
  }
  return {std::vector(sheet::kFewestRuns, milliseconds), {{{{"out", out}}, {{"out", out}}}}};
}

Outcome benchWithNoGpu(const SampleCourse& course, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), buildFolder() / "bin/gpulab");
  Environment environment = currentEnvironment();
  environment["CUDA_VISIBLE_DEVICES"] = "";
  return runProcess(
      {.arguments = arguments, .environment = environment, .folder = course.path("")});
}

TEST_CASE("bench: the median and its noise ignore an interrupted run") {
  CHECK(sheet::medianOf({3, 1, 2}) == 2);
  CHECK(sheet::medianOf({4, 1, 2, 3}) == 2.5);
  CHECK(sheet::noiseOf({2, 2, 2, 2, 900}) == 0);

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::normal_distribution<double> normal(10, 1);
  std::vector<double> times(10000);
  for (double& time : times) time = normal(random);
  CHECK(sheet::noiseOf(times) == Approx(1.2533 / 100 / 10).epsilon(0.05));
}

TEST_CASE("bench: runs go on until the noise settles or patience ends") {
  std::vector<double> noisy(40);
  for (std::size_t i = 0; i < noisy.size(); ++i) noisy[i] = 1 + 0.1 * static_cast<double>(i % 4);
  CHECK_FALSE(sheet::hasSettled({1, 1, 1}, 100));
  CHECK_FALSE(sheet::hasSettled(std::vector(6, 1.0), 0.01));
  CHECK(sheet::hasSettled(std::vector(15, 1.0), 0.01));
  CHECK_FALSE(sheet::hasSettled(noisy, 0.01));
  CHECK(sheet::hasSettled(noisy, 1));
}

TEST_CASE("bench: sizes shrink to fit the card, and ragged ones stay ragged") {
  const BenchCourse course("[1000, 131072, 1000003, 268435456]");
  BenchPlan plan = loadPlan(course.lab());
  shrinkToFit(plan, 1 << 20);
  std::vector<std::string> names;
  names.reserve(plan.lab.cases.size());
  for (const Case& size : plan.lab.cases) names.push_back(size.name);
  CHECK(names == std::vector<std::string>{"1000", "131072", "1000003, cut to 125001"});
  CHECK_THROWS_WITH(shrinkToFit(plan, 4), ContainsSubstring("fits the GPU"));
}

TEST_CASE("bench: a mistake in bench.toml is named with its line") {
  const BenchCourse course("5");
  course.edit(kPlanFile, "to = 2", "to = 0");
  CHECK_THROWS_WITH(loadPlan(course.lab()), ContainsSubstring("bench.toml:3: error: 1 to 0"));
  course.edit(kPlanFile, "inputs.in =", "inputs.x =");
  CHECK_THROWS_WITH(loadPlan(course.lab()), ContainsSubstring("`in`"));
}

TEST_CASE("bench: an input can be a formula of its index") {
  const BenchCourse course("5");
  course.edit(kPlanFile, "from = 1, to = 2", "at = \"n + 2 * i\", period = 3");
  const BenchPlan plan = loadPlan(course.lab());
  const Workload workload(plan, plan.lab.cases[0], 1);
  const Argument& input = workload.entry().arguments[0];
  const Values pattern{{}, workload.patternOf(input)};
  REQUIRE(pattern.size() == 3);
  CHECK(pattern[2] == 9);
  CHECK(workload.isFixed(input));

  course.edit(kPlanFile, "2 * i", "2 * j");
  CHECK_THROWS_WITH(loadPlan(course.lab()), ContainsSubstring("`j` has no value"));
}

TEST_CASE("bench: a sorted input rises from end to end, however long it is") {
  const BenchCourse course("1100000");
  course.edit(kPlanFile, "to = 2", "to = 2, sorted = true");
  const BenchPlan plan = loadPlan(course.lab());
  const Workload workload(plan, plan.lab.cases[0], 1);
  const Argument& input = workload.entry().arguments[0];
  const Values pattern{{}, workload.patternOf(input)};
  REQUIRE(pattern.size() == 1100000);
  CHECK(
      std::ranges::is_sorted(std::views::iota(0, 1100000), {}, [&](int i) { return pattern[i]; }));
  CHECK(pattern[550000] == Approx(1.5).epsilon(0.01));
  CHECK(workload.isFixed(input));
}

TEST_CASE("bench: a derived parameter follows a size that shrinks") {
  const BenchCourse course("[1000, 1048576]");
  course.edit(kPlanFile, "[[case]]", "derived.factor = \"n / 2\"\n[[case]]");
  BenchPlan plan = loadPlan(course.lab());
  shrinkToFit(plan, 1 << 20);
  CHECK(plan.lab.cases[0].numbers.at("factor") == 500);
  CHECK(plan.lab.cases[1].numbers.at("factor") == 65536);

  course.edit(kPlanFile, "derived.factor", "derived.factors");
  CHECK_THROWS_WITH(loadPlan(course.lab()), ContainsSubstring("factors"));
}

TEST_CASE("bench: the limit counts the operations, unless tensor cores may do them") {
  const BenchCourse course("1000000", "flops = \"1000 * n\"");
  const auto limit = [&] {
    const BenchPlan plan = loadPlan(course.lab());
    return kPeaks.limitMilliseconds(workOf(plan, plan.lab.cases[0]));
  };
  CHECK(limit() == Approx(0.1));
  course.edit(kPlanFile, "[[case]]", "operations = \"500 * n\"\n[[case]]");
  CHECK(limit() == Approx(0.05));
  course.edit(kPlanFile, "[[case]]", "tensor_cores = true\n[[case]]");
  CHECK(limit() == Approx(0.008));
}

TEST_CASE("bench: every lab's plan loads, and fits a small card") {
  const Course course = loadCourse(".");
  for (const std::string& name : course.labNames()) {
    const Lab lab = loadLab(course, name);
    if (!hasPlan(lab)) continue;
    BenchPlan plan = loadPlan(lab);
    shrinkToFit(plan, 256 << 20);
    CHECK(plan.lab.cases.size() >= 2);
  }
}

TEST_CASE("bench: a time counts only if it is possible and its samples are right") {
  const BenchCourse course("[1000, 100000007]");
  const BenchPlan plan = loadPlan(course.lab());
  const Problem small = prepareProblem(plan, plan.lab.cases[0], 1);
  const Problem large = prepareProblem(plan, plan.lab.cases[1], 2);
  REQUIRE(small.expected);
  REQUIRE_FALSE(large.expected);
  const auto performance = [&](EntrantRole role, const char* name, float first, float second,
                               double time) {
    return Performance{
        role,
        name,
        {seriesOf(small.workload, first, 0.01), seriesOf(large.workload, second, time)}};
  };
  // The first peer is wrong where the reference can tell, so it must not judge the others.
  const LabTimes times{.lab = "scale",
                       .rows = judge(plan, {&small, &large},
                                     {performance(EntrantRole::student, "yours", 3, 3.001F, 1),
                                      performance(EntrantRole::peer, "faulty", 2, 2, 1),
                                      performance(EntrantRole::peer, "sound", 3, 3, 2),
                                      performance(EntrantRole::solution, "solution", 3, 3, 0.1),
                                      performance(EntrantRole::tuned, "tuned", 3, 3, 1)},
                                     kPeaks)};
  std::vector<Time::Verdict> verdicts;
  for (const Time& time : times.rows[1].times) verdicts.push_back(time.verdict);
  CHECK(verdicts == std::vector{wrong, right, impossible, right, wrong});
  CHECK(times.rows[1].limitMilliseconds == Approx(0.8));
  CHECK_THAT(remarks(times), ContainsSubstring("where sound has"));
  CHECK_THAT(tableRows(times, true),
             ContainsSubstring("|   wrong |   0.100? |    1.00 |   0.800 |"));
  CHECK_THAT(tableRows(times, true), ContainsSubstring("faulty wrong, sound 0.0100 (1.00x)"));

  const std::string svg = rooflineSvg({times}, kPeaks, "<GPU>");
  CHECK_THAT(svg, ContainsSubstring("scale, tuned: 1 ms") && ContainsSubstring("&lt;GPU&gt;"));
  CHECK_THAT(svg, !ContainsSubstring("yours") && !ContainsSubstring("nan"));
}

TEST_CASE("bench: the timer gives each run fresh inputs and poisoned outputs") {
  const BenchCourse course("1500");
  const BenchPlan plan = loadPlan(course.lab());
  const Problem problem = prepareProblem(plan, plan.lab.cases[0], 3);
  // The first call is a warm-up. It keeps its answer, and `later` is what the others do.
  const auto mistakeOf = [&](const std::string& later) {
    const std::string source =
        scaleSource("out[i] = factor * in[i];", "static float* kept; if (kept) { " + later + " }",
                    "if (!kept) { cudaMalloc(&kept, 4 * n); cudaMemcpy(kept, out, 4 * n, "
                    "cudaMemcpyDefault); }");
    const auto submission =
        cudaSupport().submit({plan.lab, {{"scale.cu", source}}, emulatorBackend()});
    REQUIRE(submission->build().succeeded);
    const ScratchFolder scratch;
    const Command command = submission->command(scratch.path());
    Emulation emulation({}, command);
    const auto emulate = [&](const Command& runner) { return emulation.run(runner); };
    const Series series = timeSizes(command, {&problem.workload}, 4096, emulate)[0];
    INFO(series.problem);
    REQUIRE(series.milliseconds.size() > sheet::kFewestRuns);
    CHECK(series.samples[0] == series.samples[1]);
    return problem.workload.findWrong(series.samples[1], problem.expected.value()).value_or("");
  };
  CHECK(mistakeOf("").empty());
  CHECK_THAT(mistakeOf("return;"), ContainsSubstring("`out[0]` is nan"));
  CHECK_THAT(mistakeOf("cudaMemcpy(out, kept, 4 * n, cudaMemcpyDefault); return;"),
             ContainsSubstring("where the CPU reference has"));
}

TEST_CASE("bench: with no GPU it says so, and shows the counters") {
  const BenchCourse course("5");
  regenerateDatasets(course.lab());
  course.write("labs/01-scale/scale.cu", scaleSource());
  const Outcome right = benchWithNoGpu(course, {"bench", "scale"});
  CHECK(right.succeeded());
  CHECK_THAT(right.output, ContainsSubstring("no NVIDIA GPU") &&
                               ContainsSubstring("scale, yours, on case n-6400") &&
                               ContainsSubstring("predicted time of one call") &&
                               ContainsSubstring("200 requests, 800 sectors"));

  course.write("labs/01-scale/scale.cu", scaleSource("out[i] = in[i];"));
  const Outcome mistaken = benchWithNoGpu(course, {"bench"});
  CHECK(mistaken.code == 1);
  CHECK_THAT(mistaken.output, ContainsSubstring("FAIL") && !ContainsSubstring("sectors"));
}

TEST_CASE("bench: speed points need a GPU, and are never a silent zero") {
  const BenchCourse course("5", "speed = { points = 10, case = \"5\", limit = 1.2, zero = 4 }");
  regenerateDatasets(course.lab());
  course.write("labs/01-scale/scale.cu", scaleSource());
  course.write("solutions/01-scale/scale.cu", scaleSource());
  CHECK(course.lab().maxScore() == 90);
  CHECK_THAT(benchWithNoGpu(course, {"test", "scale"}).output, ContainsSubstring("80"));
  const Outcome staff = benchWithNoGpu(course, {"test", "scale", "--hidden"});
  CHECK(staff.code == 2);
  CHECK_THAT(staff.output, ContainsSubstring("points for speed"));
}

TEST_CASE("bench: speed points fall with the ratio to the solution's time") {
  const Speed speed{.points = 10, .caseName = "large", .limit = 1, .zero = 4};
  const auto pointsFor = [&](double milliseconds, Time::Verdict verdict, Time::Verdict solutions) {
    const Row row{.times = {{EntrantRole::solution, "solution", solutions, 2},
                            {EntrantRole::student, "yours", verdict, milliseconds}}};
    return speedPoints(speed, row).score;
  };
  CHECK(pointsFor(1.5, right, right) == 10);
  CHECK(pointsFor(4, right, right) == 5);
  CHECK(pointsFor(9, right, right) == 0);
  CHECK(pointsFor(1, wrong, right) == 0);
  CHECK(pointsFor(0.001, impossible, right) == 0);
  CHECK_THROWS_AS(pointsFor(1, right, failed), MachineFault);
}

}  // namespace
}  // namespace gpulab::bench
