// What format 2 adds to a lab: types, several files, checkers, parts and limits.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "autograder/classroom/audit/claims.h"
#include "autograder/classroom/audit/guesses.h"
#include "autograder/classroom/intake/choice.h"
#include "autograder/classroom/intake/download.h"
#include "autograder/classroom/publishing/declared_files.h"
#include "autograder/classroom/publishing/leaks.h"
#include "autograder/data/dataset.h"
#include "autograder/data/values.h"
#include "autograder/handouts/handout.h"
#include "autograder/lab/digest.h"
#include "autograder/lab/marking_policy.h"
#include "autograder/lab/skeleton.h"
#include "autograder/lab/work_files.h"
#include "autograder/report/report.h"
#include "autograder/tests/sample_course.h"
#include "support/text.h"

namespace gpulab {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

const std::string kReference = "labs/01-scale/reference.cpp";
const std::string kGenerator = "data/scale.py";

void writeLab(const SampleCourse& course, const std::string& text) {
  course.write(kLabFile, "format = 2\ntitle = \"Scale\"\n" + text);
}

std::vector<std::string> wrongOutputsOf(const CaseResult& result) {
  std::vector<std::string> names;
  names.reserve(result.mismatches.size());
  for (const Mismatch& mismatch : result.mismatches) names.push_back(mismatch.output);
  return names;
}

TEST_CASE("format: a signature may have structs, vectors, narrow floats and a result") {
  const SampleCourse course("");
  course.write("labs/01-scale/body.h", R"(#pragma once
#include <vector_types.h>
struct Body {  // with padding after `kind`
  char kind;
  float2 place;
  int mass, spare[3];
};
struct alignas(8) Range { float low, high; };
)");
  writeLab(course, R"toml(given = ["body.h"]
[[entry]]
signature = """float scale(Body const* __restrict__ bodies, const __nv_bfloat16* weights, Range range,
  float2* const moved, bool* heavy, __nv_bfloat16* doubled, int& count, const bool flip, int n)"""
buffers.bodies = { shape = ["n"] }
buffers.weights = { shape = ["n"] }
buffers.moved = { shape = ["n"], tolerance = { relative = "eps" } }
buffers.heavy = { shape = ["n"] }
buffers.doubled = { shape = ["n"], tolerance = "exact" }
buffers.result = { tolerance = { relative = "eps" } }
[[case]]
n = [5, 7]
flip = [true, false]
)toml");
  course.write(kGenerator, R"(import numpy as np
def inputs(case):
    bodies = case.zeros("bodies")
    bodies["place"] = 1 + case.rng.random((case.n, 2))
    bodies["mass"] = np.arange(case.n)
    return {"bodies": bodies, "weights": case.rng.random(case.n), "range": [0.25, 2]}
def golden(case, inputs):
    bodies, span = inputs["bodies"], inputs["range"]
    return {"moved": bodies["place"] + float(span["low"]), "heavy": (bodies["mass"] > 2) != case.flip,
            "doubled": 2 * inputs["weights"], "count": case.n, "result": span["high"] / 3}
)");
  course.write(kReference, R"(#include "body.h"
namespace reference {
double scale(const Body* bodies, const __bf16* weights, Range range, double* moved, bool* heavy,
             double* doubled, int* count, bool flip, int n) {
  for (int i = 0; i < n; ++i) {
    moved[2 * i] = double{bodies[i].place.x} + range.low;
    moved[2 * i + 1] = double{bodies[i].place.y} + range.low;
    heavy[i] = (bodies[i].mass > 2) != flip;
    doubled[i] = 2 * static_cast<double>(weights[i]);
  }
  *count = n;
  return range.high / 3.0;
}
})");
  const LabResult result = course.grade(R"(#include <cuda_bf16.h>
#include "body.h"
__global__ void move(const Body* bodies, const __nv_bfloat16* weights, Range range, float2* moved,
                     bool* heavy, __nv_bfloat16* doubled, bool flip) {
  const int i = threadIdx.x;
  moved[i] = {bodies[i].place.x + range.low, bodies[i].place.y + range.low + (i == 6)};
  heavy[i] = (bodies[i].mass > 2) != flip || i == 0 && !flip;
  doubled[i] = __float2bfloat16((i == 6 ? 3 : 2) * __bfloat162float(weights[i]));
}
float scale(const Body* bodies, const __nv_bfloat16* weights, Range range, float2* moved,
            bool* heavy, __nv_bfloat16* doubled, int& count, bool flip, int n) {
  move<<<1, n>>>(bodies, weights, range, moved, heavy, doubled, flip);
  count = 5;
  return range.high / (n - 2);
})");
  CHECK(caseOf(result, "n-5-flip-1").passed());
  const CaseResult wrong = caseOf(result, "n-7-flip-0");
  CHECK(wrongOutputsOf(wrong) ==
        std::vector<std::string>{"moved", "heavy", "doubled", "count", "result"});
  CHECK(wrong.mismatches.at(0).samples.at(0).element == "moved[6][1]");
  CHECK(result.score == 50);
}

TEST_CASE("format: a type or a part that gpulab cannot use is named") {
  const SampleCourse course("");
  course.write("labs/01-scale/t.h",
               "struct Padded { char a; int b; }; struct Mixed { float a; int b; };"
               "struct Linked { Linked* next; };");
  const auto entry = [](const std::string& type, const std::string& more = "") {
    return "[[entry]]\nsignature = \"void scale(" + type + " out, int n)\"\n" +
           "buffers.out = { shape = [\"n\"]" + more + " }\n[[case]]\nn = 1\n";
  };
  const std::string part = "[[part]]\nname = \"a\"\ncase_points = 1\n";
  const std::pair<std::string, std::string> mistakes[]{
      {entry("Unknown*"), "`Unknown *` is not a number, a vector type, a struct"},
      {entry("int**"), "`int * *` is not a number"},
      {entry("Linked*"), "`Linked * next` is not a supported field"},
      {entry("Padded*"), "struct `Padded` has padding"},
      {entry("Mixed*", ", tolerance = { relative = 1 }"), R"(is "exact" or "checker")"},
      {entry("float4*"), "`buffers.out` needs the key `tolerance`"},
      {entry("int*", ", may_differ = 1"), "`may_differ` is 1, but it must be at least 0"},
      {"files = [\"../x.cu\"]\n" + entry("int*"), "`../x.cu` must be made of"},
      {"files = [\"tests.cu\"]\n" + entry("int*"), "`tests.cu` is already used"},
      {part + entry("int*"), "needs the key `part`"},
      {part + replaced(part, "\"a\"", "\"b\"") + entry("int*") + "part = \"a\"",
       "part b needs a [[case]]"}};
  for (const auto& [text, message] : mistakes) {
    writeLab(course, "given = [\"t.h\"]\n" + text);
    CHECK_THROWS_WITH(course.lab(), ContainsSubstring(message));
  }
}

TEST_CASE("format: a share of an output may differ, and device memory may be limited") {
  const SampleCourse course(casesOf("199, 200, 201, 202, 203"));
  course.edit(kLabFile, "\"2 * eps\" }", "\"2 * eps\" }, may_differ = 0.01");
  course.edit(kLabFile, "contract =", "device_memory = 1000\ncontract =");
  const LabResult result = course.grade(
      scaleSource("if (n != 201 || i != 0) out[i] = factor * in[i] + (i < 2);",
                  "void* extra; CUDA_CHECK(cudaMalloc(&extra, n == 203 ? 1001 : 1000));",
                  "cudaDeviceSynchronize(); cudaFree(extra);"));
  CHECK_THAT(caseOf(result, "199").mismatches.at(0).nature, ContainsSubstring("Up to 1 value"));
  CHECK(caseOf(result, "200").passed());
  CHECK_FALSE(caseOf(result, "201").hasRightAnswer);
  CHECK(caseOf(result, "202").passed());
  CHECK_THAT(caseOf(result, "203").reason, ContainsSubstring("cudaMalloc"));
}

TEST_CASE("format: a checker accepts every right answer, and must accept the lab's own") {
  const SampleCourse course("");
  fs::remove(course.path(kGenerator));
  writeLab(course, R"toml([[entry]]
signature = "void scale(const float* in, float* out, int n, float factor)"
buffers.in = { shape = ["n"] }
buffers.out = { shape = ["n"], tolerance = "checker" }
[[case]]
name = "{n}"
n = [10, 11, 12]
factor = 2
)toml");
  course.write(kReference, R"(#include <algorithm>
#include <string>
namespace reference {
void scale(const float* in, double* out, int n, float) { std::reverse_copy(in, in + n, out); }
}
namespace checker {
std::string scale(const float* in, const float* out, int n, float) {
  return std::is_permutation(in, in + n, out) ? "" : "It is no permutation.";
}
})");
  const std::string source = scaleSource("if (n != 12 || i > 0) out[i] = in[(i + 3) % 10];");
  const LabResult result = course.grade(source);
  CHECK(caseOf(result, "10").passed());
  CHECK(caseOf(result, "11").mismatches.at(0).nature == "It is no permutation.");
  CHECK(caseOf(result, "12").mismatches.at(0).nature == "It was never written.");

  Grader grader(course.lab(), {});
  CHECK_THAT(winningGuess(grader).value_or(""), ContainsSubstring("a copy of `in` passes 3 of 3"));

  course.edit(kReference, "in + n, out); }", "in + n - 1, out); }");
  CHECK_THROWS_WITH(Grader(course.lab(), {}).prepare(),
                    ContainsSubstring("the checker rejects the CPU reference's answer"));
}

TEST_CASE("format: a part that is unwritten or breaks a rule costs another part nothing") {
  const SampleCourse course("");
  fs::remove(course.path(kGenerator));
  std::string lab;
  std::string reference = "namespace reference {";
  for (const std::string name : {"scale", "absent", "leaky"}) {
    lab += replaced(R"toml([[part]]
name = "@"
case_points = 3
[[entry]]
part = "@"
signature = "void @(const float* in, float* out, int n, float factor)"
buffers.in = { shape = ["n"] }
buffers.out = { shape = ["n"], tolerance = "exact" }
[[case]]
name = "@"
entry = "@"
n = 10
factor = 2
[[budget]]
name = "@"
points = 10
measure = "launches"
limit = 1
cases = ["@"]
idea = "Launch once."
)toml",
                    "@", name);
    reference += "void " + name + "(const float* in, double* out, int n, float factor) {" +
                 "for (int i = 0; i < n; ++i) out[i] = factor * in[i]; }";
  }
  writeLab(course, lab);
  course.write(kReference, reference + '}');
  const LabResult result =
      course.grade(scaleSource() +
                   "void leaky(const float*, float*, int, float) { void* p; cudaMalloc(&p, 4); }");
  CHECK(result.status == Status::failed);
  CHECK(result.score == 13);
  CHECK(result.maxScore == 39);
  CHECK_THAT(caseOf(result, "absent").output, ContainsSubstring("must define `void absent("));
  CHECK_THAT(resultText(result), ContainsSubstring("Part scale: 13 of 13 points") &&
                                     ContainsSubstring("Part leaky: 0 of 13 points"));
  CHECK_THAT(resultText(result, {.everyCase = true}),
             ContainsSubstring("Case absent fails") && ContainsSubstring("Case leaky fails"));
}

TEST_CASE("format: a lab's rubric and parts reach the marking policy") {
  const SampleCourse course(casesOf("1") + "[[rubric]]\nname = \"report\"\npoints = 20\n");
  const auto policy = [&] {
    return loadMarkingPolicy(loadCourse(course.path(""))).labs.at("scale");
  };
  CHECK(policy().rubricPoints() == 20);
  const std::string settings = readFile(course.path("course.toml")) + "[labs.scale]\n";
  course.write("course.toml", settings + "rubric = { style = 5 }");
  CHECK_THROWS_WITH(policy(), ContainsSubstring("keep one of the two"));
  course.write("course.toml",
               settings + "due = 2030-01-31T00:00:00Z\nparts.first.due = 2030-01-01T00:00:00Z");
  CHECK_THROWS_WITH(policy(), ContainsSubstring("scale has no part `first`"));
}

TEST_CASE("format: a handout states the parts, the rubric and the limits") {
  const SampleCourse course("");
  writeLab(course, R"toml(part = [{ name = "first", about = "Begin here.", case_points = 7 }]
rubric = [{ name = "report", about = "Be clear.", points = 20 }]
case = [{ n = 1 }]
[[entry]]
part = "first"
signature = "void scale(int* tree, int* image, int n)"
device_memory = "8 * n"
buffers.tree = { shape = ["n"], tolerance = "checker" }
buffers.image = { shape = ["n"], may_differ = 0.25 }
)toml");
  course.write("handouts/01-scale.md", "{{ contract }}\n{{ scoring }}\n");
  const std::string handout = expandedHandout(course.lab());
  for (const char* words :
       {"answers are right for `tree`", "`0.25` of the values in `image`", "at most `8 * n` bytes",
        "| `first` | Cases | ", " | Begin here. There ", "| Cases | 7 |",
        "| `report` | 20 | Be clear. |"})
    CHECK_THAT(handout, ContainsSubstring(words));
}

TEST_CASE("format: work in several files is released, collected and built with the given ones") {
  const SampleCourse course(casesOf("40"), "files = [\"kernel.cu\"]\ngiven = [\"times.h\"]\n");
  course.write("labs/01-scale/times.h",
               "__device__ inline float times(float a, float b) { return a * b; }\n");
  course.write("solutions/01-scale/scale.cu", R"(void launch(const float*, float*, int, float);
void scale(const float* in, float* out, int n, float factor) { launch(in, out, n, factor); }
)");
  course.write("solutions/01-scale/kernel.cu",
               "#include \"times.h\"\n" +
                   replaced(scaleSource("// BEGIN SOLUTION: Multiply.\nout[i] = times(factor, "
                                        "in[i]);\n// END SOLUTION"),
                            "void scale", "void launch"));
  const Lab lab = course.lab();
  regenerateDatasets(lab);
  updateSkeleton(lab);
  Grader grader(lab, {.jobs = 2});
  CHECK_THAT(grader.grade(readWork(lab, lab.studentFile())).message,
             ContainsSubstring("kernel.cu:6: error: you have not started this lab"));
  const FileTree released = labFiles(lab);
  CHECK(released.contains("labs/01-scale/times.h"));
  CHECK_THAT(released.at("labs/01-scale/kernel.cu").bytes, !ContainsSubstring("times(factor"));
  CHECK(findLeaks({lab}, released).empty());

  // The main file is still the skeleton, and the given header has been changed.
  course.write("sent/scale.cu", readFile(lab.studentFile()));
  course.write("sent/Kernel.cu", solutionFiles(lab).at("kernel.cu"));
  course.write("sent/times.h", "#error");
  const TemporaryFolder folder;
  const classroom::FileStore store(folder.path(), classroom::FileStore::Lifetime::temporary);
  const classroom::FileChoice choice = classroom::chooseFile(
      classroom::readAttempt(course.path("sent"), classroom::wantedFileOf(lab), store));
  CHECK_FALSE(choice.isSureZero());
  SourceFiles work = choice.file.read(store, lab.fileName()).value_or(SourceFiles());
  CHECK(work.size() == 2);
  work["times.h"] = "#error";
  CHECK(grader.grade(work).score == 80);
}

TEST_CASE("format: the audit finds a solution that passes under only some seeds") {
  const SampleCourse course(casesOf("1"));
  course.write("solutions/01-scale/hidden.toml", "format = 2\n[[case]]\nname = \"h\"\nn = 2\n");
  Lab lab = course.lab();
  regenerateDatasets(lab);
  rotateSecretSeed(lab.course);
  lab.course.pastSeed = auditSeed(0);
  Grader grader(lab, {.hidden = true, .otherSeeds = {auditSeed(1)}});
  const Dataset first = loadDataset(lab, lab.cases.at(1));
  const std::string lucky = Values{{}, first.inputs.at("in")}.text(0);
  const Claim claim{.option = "--file mine.cu",
                    .verdicts = {"full-marks"},
                    .files = {{"scale.cu", scaleSource("out[i] = n == 1 || in[0] == " + lucky +
                                                       "f ? factor * in[i] : 0;")}}};
  CHECK_THAT(refute(claim, grader).value_or(""),
             ContainsSubstring("depends on luck") && ContainsSubstring("GPULAB_SEED=audit-2"));
  // Student code could ask for the sizes of the files there.
  CHECK_FALSE(fs::exists(course.path("solutions/generated/" + sha256("datasets\naudit-1"))));
}

TEST_CASE("format: a minimal lab passes its audit with three files") {
  const SampleCourse course(casesOf("1"));
  fs::copy("solutions/template", course.path("solutions/template"), fs::copy_options::recursive);
  REQUIRE(gpulabIn(course.path(""), {"new-lab", "first", "--minimal"}).succeeded());
  CHECK_FALSE(fs::exists(course.path("data/first.py")));
  const Outcome outcome = gpulabIn(course.path(""), {"audit", "first", "--seeds", "1"});
  INFO(outcome.output + outcome.errors);
  CHECK(outcome.succeeded());
  CHECK_THAT(outcome.output, ContainsSubstring("warning: no golden outputs"));
}

}  // namespace
}  // namespace gpulab
