#include "autograder/handouts/site.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "autograder/handouts/measures.h"
#include "autograder/lab/faults.h"
#include "autograder/lab/sizes.h"
#include "support/files.h"
#include "support/text.h"

namespace gpulab {
namespace {
namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kLab = R"toml(format = 1
title = "Twice <x>"
goal = "Double `x`."
case_points = 62.5
hints = ["Look.", "Add.", "Use `+`."]

[[entry]]
signature = "void twice(const float* in, float* out, int n)"
contract = "Double every element."
buffers.in = { shape = ["n"] }
buffers.out = { shape = ["n"], tolerance = { relative = "3 * eps" } }

[[case]]
name = "length-{n}"
n = [1, 5000]

[[budget]]
name = "loads"
points = 17
measure = "global_load_bytes"
limit = "4 * n"
zero = 100000
cases = ["length-5000"]
idea = """Load |in|
once."""
)toml";

// A course of two labs.
struct Fixture {
  TemporaryFolder root;
  fs::path handouts = root.path() / "handouts";
  fs::path site = root.path() / "build/site";

  Fixture() {
    writeFile(root.path() / "course.toml", "format = 1\ntitle = \"Course\"\nleak_penalty = 7\n");
    writeFile(root.path() / "labs/01-first/lab.toml", kLab);
    writeFile(root.path() / "labs/02-second/lab.toml", kLab);
    writeFile(root.path() / "solutions/01-first/hidden.toml",
              "format = 1\n[[case]]\nname = \"secret-case\"\nn = 77\n");
    writeFile(handouts / "index.md", "# Welcome\n");
    writeFile(handouts / "style.css", "body {}\n");
    writeFile(handouts / "figures/a.svg", "<svg/>");
    writeFile(handouts / "02-second.md", "# Second\n");
  }

  std::string render(std::string_view handout) const {
    writeFile(handouts / "01-first.md", handout);
    writeHandoutSite(loadCourse(root.path()), site);
    return readFile(site / "01-first.html");
  }
};

TEST_CASE_METHOD(Fixture, "the contract and the points come from lab.toml") {
  const std::string page = render("{{ contract }}\n\n{{ scoring }}\n");

  for (const char* expected :
       {"void twice(const float* in, float* out, int n);", "Double every element.",
        "<code>3 * eps</code> times its size", ">62.5</td>", "2 public cases", ">17</td>",
        "<td>Load |in| once.</td>", "<code>4 * n</code>", "7 points", "79.5 points",
        "Use <code>+</code>.", "<code>100000</code>",
        "<code>global_load_bytes</code> counts the"}) {
    CHECK_THAT(page, ContainsSubstring(expected));
  }
  CHECK_THAT(page, !ContainsSubstring("secret-case"));
}

TEST_CASE("whatever a budget can measure has an explanation") {
  for (const auto& measure : measureNames()) {
    INFO(measure.first);
    CHECK_FALSE(meaningOf(measure.first).empty());
  }
}

TEST_CASE_METHOD(Fixture, "the site holds its pages and figures, and no solution") {
  const std::string page =
      render("![a](figures/a.svg) [next](02-second.md) [x](../solutions/01-first/hidden.toml)");

  CHECK_THAT(page, ContainsSubstring(R"(<a href="02-second.html">next</a>)"));
  CHECK_THAT(page, ContainsSubstring(R"(href="../../solutions/01-first/hidden.toml")"));
  CHECK(readFile(site / "figures/a.svg") == "<svg/>");
  CHECK(std::ranges::distance(fs::recursive_directory_iterator(root.path() / "build")) == 7);
  CHECK_THAT(readFile(site / "index.html"), ContainsSubstring("Double <code>x</code>."));
}

TEST_CASE_METHOD(Fixture, "text stays text") {
  const std::string page = render("Launch k<<<grid>>>().\n\n<script>alert(1)</script>\n");

  CHECK_THAT(page, ContainsSubstring("k&lt;&lt;&lt;grid&gt;&gt;&gt;()"));
  CHECK_THAT(page, ContainsSubstring("&lt;script&gt;alert(1)"));
  CHECK_THAT(page, !ContainsSubstring("<script") && !ContainsSubstring("<x>"));
}

TEST_CASE_METHOD(Fixture, "a handout saved on Windows gives the same page") {
  const std::string handout = "# First\n\n{{ contract }}\n";

  CHECK(render("\xEF\xBB\xBF" + replaced(handout, "\n", "\r\n")) == render(handout));
}

TEST_CASE_METHOD(Fixture, "a mistake is named, and nothing is written") {
  CHECK_THROWS_WITH(render("![a](figures/b.svg)"),
                    ContainsSubstring("01-first.md: error: it links to `figures/b.svg`"));
  CHECK_THROWS_WITH(render("# First\n{{ scorin }}\n"),
                    ContainsSubstring("01-first.md:2:") && ContainsSubstring("`scoring`?"));
  CHECK_FALSE(fs::exists(site));
}

}  // namespace
}  // namespace gpulab
