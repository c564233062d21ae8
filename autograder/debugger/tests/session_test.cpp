#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "autograder/debugger/console.h"
#include "autograder/debugger/program_debuggee.h"
#include "autograder/debugger/wording.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::debug {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr const char* kSource = "autograder/debugger/tests/walk.cu";

unsigned lineOf(const std::string& comment) {
  const std::string text = readFile(kSource);
  return 1 + std::ranges::count(text.substr(0, text.find("// " + comment + '\n')), '\n');
}

// Long enough for several checkpoints in each of its first two launches. The last two have errors.
Debuggee& program() {
  static const auto kProgram = programDebuggee({kSource}, {}, {"3000", "errors"});
  return *kProgram;
}

class Prompt {
 public:
  Prompt() { console_.show(session.start()); }

  // What the last of them prints, or why it is refused.
  std::string operator()(std::initializer_list<std::string> lines) {
    for (const std::string& line : lines) {
      output.clear();
      try {
        console_.execute(line);
      } catch (const Refusal& refusal) {
        output = std::string("refused: ") + refusal.what();
      }
    }
    return output;
  }
  std::string value(const std::string& expression) {
    return session.ask(Evaluate{session.focus, expression}).text;
  }
  void runTo(const std::string& comment, const std::string& condition) {
    (*this)({formatted("tbreak {} if {}", lineOf(comment), condition), "continue"});
    REQUIRE(line() == lineOf(comment));
  }
  unsigned line() { return session.backtrace().state.location.line; }

  std::atomic<bool> interruption = false;
  std::string output;
  DebugSession session{program(), {}, interruption};

 private:
  Console console_{session, {}, [this](const std::string& text) { output += text; }};
};

// All that a device shows of two warps, and of memory.
std::string stateOf(DeviceCopy& device, std::uint32_t block) {
  std::string state;
  for (const ThreadState& thread : device.ask(SurveyBlock{block}))
    state += formatted("{}@{} ", std::to_underlying(thread.status), thread.location.line);
  for (const std::uint32_t index : {0U, 5U, 38U}) {
    using enum ListVariables::Kind;
    for (const auto kind : {arguments, locals, shared}) {
      for (const ShownValue& value : device.ask(ListVariables{{{block, index}}, kind}))
        state += formatted("{}={} ", value.name, value.text);
    }
  }
  const Focus outermost{
      {block, 0}, std::max<std::uint32_t>(device.ask(Backtrace{{block, 0}}).calls.size(), 1) - 1};
  return state + device.ask(Evaluate{outermost, "*data@128"}).text +
         device.ask(Evaluate{outermost, "*total"}).text;
}

TEST_CASE("any walk forward and back reaches the state that a straight run has there") {
  const std::vector<std::string> moves{"step",     "next",      "finish",         "rs",
                                       "rn",       "next warp", "rs warp",        "next block",
                                       "rn block", "thread 38", "thread 5",       "block 1",
                                       "block 0",  "continue",  "reverse-finish", "rc"};
  for (const unsigned seed : {1U, 2U}) {
    Prompt walker;
    walker({formatted("break {} if round % 700 == 699 && threadIdx.x == 33", lineOf("calls")),
            "continue 3"});
    std::mt19937 random(seed);
    std::map<Moment, std::pair<std::uint32_t, std::string>> seen;
    for (int i = 0; i < 120; ++i) {
      walker({moves[random() % moves.size()]});
      if (walker.session.position.launch != 0) walker({"launch 1"});
      const std::uint32_t block = walker.session.focus.thread.block;
      seen[walker.session.position.moment] = {
          block, stateOf(walker.session.history.deviceAt(walker.session.position), block)};
    }
    CHECK(seen.size() > 40);
    CHECK(walker.session.history.launches[0].checkpoints.size() > 1);

    // The program's own device, which has no copies and never goes back.
    HostProgram host(program(), {});
    std::unique_ptr<DeviceCopy> straight;
    while (!straight) straight = host.nextDevice();
    for (Notice notice; !std::holds_alternative<LaunchBegins>(
             notice = decodeNotice(straight->channel().receive().value()));)
      straight->channel().send(program().debugPtxOf(std::get<WantsDebugPtx>(notice).image));
    for (const auto& [moment, state] : seen) {
      REQUIRE(straight->run({moment}).moment == moment);
      REQUIRE(stateOf(*straight, state.first) == state.second);
    }
  }
}

TEST_CASE("a step back undoes a step, also through calls and barriers") {
  Prompt prompt;
  prompt.runTo("fills tile", "round == 1500 && threadIdx.x == 40");
  std::vector<RunPosition> path;
  for (int i = 0; i < 25; ++i) {
    path.push_back(prompt.session.position);
    prompt({"step"});
    REQUIRE(prompt.session.position > path.back());
  }
  for (; !path.empty(); path.pop_back()) {
    prompt({"reverse-step"});
    REQUIRE(prompt.session.position == path.back());
  }
}

TEST_CASE("inlined and real calls are frames, which next passes over and finish leaves") {
  Prompt prompt;
  prompt.runTo("in twice", "threadIdx.x == 1");
  CHECK_THAT(prompt({"backtrace"}), ContainsSubstring("#0  twice") &&
                                        ContainsSubstring("#1  mix") &&
                                        ContainsSubstring("#2  churn"));
  CHECK(prompt.value("value") == "33");
  CHECK(prompt.value("doubled") == "<undefined>");
  CHECK(prompt({"next", "print doubled"}) == "doubled = 66\n");
  CHECK(prompt({"up 2", "print value"}) == "value = 1\n");
  prompt({"frame 0", "finish"});
  CHECK(prompt.line() == lineOf("in mix"));
  prompt({"finish", "reverse-next", "next"});
  CHECK(prompt.line() == lineOf("calls") + 1);
  CHECK(prompt.value("value") == "66");
}

TEST_CASE("a breakpoint can stop inside a loop that is all on one line") {
  Prompt prompt;
  prompt.runTo("one-line loop", "k == 0 && threadIdx.x == 9");
  const int before = std::stoi(prompt.value("value"));
  prompt({"step 2"});
  CHECK(prompt.value("k") == "2");
  CHECK(prompt.value("value") == std::to_string(before + 1));
  prompt({"next"});
  CHECK(prompt.line() == lineOf("one-line loop") + 1);
  CHECK(prompt.value("unset") == "<undefined>");
  CHECK(prompt.value("unset + 1 > 0 || value < 0") == "<undefined>");
}

TEST_CASE("a barrier shows who has arrived, and views show many threads at once") {
  Prompt prompt;
  prompt.runTo("fills tile", "threadIdx.x == 32");
  CHECK_THAT(prompt({"info barrier"}), ContainsSubstring("32 wait at a barrier and 32 have yet") &&
                                           ContainsSubstring("(0-31): waiting at the barrier"));
  const ValueTable tile = elementsOf(prompt.session, "tile");
  CHECK(tile.columns == 32);
  CHECK(tile.cells.at(31) == "31");
  CHECK(tile.cells.at(32) == "<undefined>");
  CHECK(valuesInWarp(prompt.session, "value * 2").cells.at(3) == "70");
  CHECK_THAT(prompt({"next block", "info barrier"}), ContainsSubstring("64 wait at a barrier"));

  // The second warp has yet to come here, and the first has moved on by then.
  prompt.runTo("calls", "round == 2 && threadIdx.x == 0");
  const ValueTable block = valuesInBlock(prompt.session, "100 * round + threadIdx.x");
  CHECK(block.cells.at(0) == "200");
  CHECK(block.cells.at(63) == "263");
}

TEST_CASE("shared memory is undefined before its launch") {
  Prompt prompt;
  prompt.runTo("fills tile", "threadIdx.x == 32");
  CHECK_THAT(prompt({"reverse-continue"}), ContainsSubstring("history begins here"));
  CHECK(prompt.value("tile[0][0]") == "<undefined>");
}

TEST_CASE("watchpoints work both ways, and the last writer is found across launches and copies") {
  Prompt prompt;
  prompt.runTo("first line", "true");
  CHECK_THAT(prompt({"who data[70]"}),
             ContainsSubstring("A copy or a memset wrote data[70] before launch 1"));
  CHECK_THAT(prompt({"watch tile[1][2]", "continue"}),
             ContainsSubstring("Old value: <undefined>. New value: 34."));
  CHECK(prompt.session.focus.thread.index == 34);
  prompt({"continue", "reverse-continue 2"});
  CHECK(prompt.line() == lineOf("fills tile"));
  CHECK(prompt.value("tile[1][2]") == "<undefined>");
  CHECK_THAT(prompt({"watch value"}), ContainsSubstring("not in global or shared memory"));

  prompt({"delete", "launch 2"});
  CHECK_THAT(prompt({"who data[70]"}),
             ContainsSubstring("launch 1 (`churn`), by block (1,0,0), thread (6,0,0)") &&
                 ContainsSubstring(formatted("walk.cu:{}", lineOf("stores"))) &&
                 ContainsSubstring("Old value: 70.") && ContainsSubstring("A copy on the device"));
}

TEST_CASE("it stops at each finding, and goes to either access of a race") {
  Prompt prompt;
  CHECK_THAT(prompt({"continue"}), ContainsSubstring("race on `data["));
  const unsigned later = prompt.line();
  const RunPosition found = prompt.session.position;
  prompt({"access 2"});
  CHECK(later + prompt.line() == lineOf("writes") + lineOf("reads"));
  CHECK(prompt.session.position < found);
  CHECK_THAT(prompt({"access 1", "continue"}), ContainsSubstring("`data[128]`"));
  CHECK(prompt.line() == lineOf("overruns"));
  CHECK(prompt.value("far") == "128");
  CHECK(prompt.value("data[far]") == "<out of bounds>");
  CHECK_THAT(prompt({"continue"}), ContainsSubstring("status 3"));
  prompt({"reverse-continue 1", "reverse-continue"});
  CHECK(prompt.session.position == found);
}

TEST_CASE("host code runs once, and going back leaves pinned memory as it was") {
  Prompt prompt;
  CHECK_THAT(prompt.output, ContainsSubstring("the host starts"));
  prompt({"launch 2"});
  const std::string total = prompt.value("*total");
  CHECK(total != "0");
  CHECK_THAT(prompt({"launch 3", "launch 1"}), !ContainsSubstring("the host starts"));
  CHECK(prompt.value("*total") == "0");
  prompt({"launch 2"});
  CHECK(prompt.value("*total") == total);
}

TEST_CASE("expressions follow C") {
  Prompt prompt;
  prompt.runTo("fills tile", "threadIdx.x == 5");
  const std::map<std::string, std::string> answers{{"1 + 2 * 3 - 4 / 3", "6"},
                                                   {"-7 % 3", "-1"},
                                                   {"threadIdx.x - 6", "4294967295"},
                                                   {"(int)threadIdx.x - 6", "-1"},
                                                   {"-1 < 1u", "false"},
                                                   {"1 << 31", "-2147483648"},
                                                   {"1l << 31", "2147483648"},
                                                   {"0x10 | 010", "24"},
                                                   {"1 / 2.0", "0.5"},
                                                   {"0.1f + 0.2f", "0.3"},
                                                   {"(char)300", "44"},
                                                   {"!value ? 1 : ~value", "-6"},
                                                   {"&data[9] - data", "9"},
                                                   {"*(data + value + 1)", "6"},
                                                   {"data[2]@3", "{2, 3, 4}"},
                                                   {"1 / 0", "<undefined>"},
                                                   {"min(value, 2) + abs(-3)", "5"},
                                                   {"isnan(0.0 / 0)", "true"},
                                                   {"false && data[-1]", "false"},
                                                   {"blockDim", "{x = 64, y = 1, z = 1}"},
                                                   {"*(float*)&data[1]", "1e-45"}};
  for (const auto& [expression, answer] : answers) {
    INFO(expression);
    CHECK(prompt.value(expression) == answer);
  }
}

TEST_CASE("a bad command names its mistake, and changes nothing") {
  Prompt prompt;
  prompt.runTo("fills tile", "threadIdx.x == 5");
  const RunPosition before = prompt.session.position;
  const std::map<std::string, std::string> complaints{
      {"nxet", "no command `nxet`"},
      {"re", "could be"},
      {"print valeu", "Did you mean `value`?"},
      {"print (value", "expected `)`"},
      {"print value = 3", "does not change values"},
      {"print value[0]", "has no elements"},
      {"print 1.5 % 2", "does not work on a `double`"},
      {"print k", "does not exist on line"},
      {"print mix(1, 2)", "cannot call `mix`"},
      {"print " + std::string(5000, '('), "at most 1000 characters"},
      {"break 9999", "no device code"},
      {"break 20 if nothing", "no variable `nothing`"},
      {"thread 64", "outside the block"},
      {"next 0", "whole number of at least 1"},
      {"delete 7", "no breakpoint 7"},
      {"finish", "the kernel's own frame"},
      {"table value", "not an array"}};
  for (const auto& [line, complaint] : complaints) {
    CHECK_THAT(prompt({line}), ContainsSubstring("refused: ") && ContainsSubstring(complaint));
    CHECK(prompt.session.position == before);
  }
  CHECK(prompt.session.breakpoints.all.empty());

  const std::vector<std::string> words{"value", "data", "tile", "threadIdx", ".x",  "(", ")", "[",
                                       "]",     "*",    "&",    "@",         "-",   "/", "0", "3",
                                       "?",     ":",    "<<",   "(float)",   "1e99"};
  std::mt19937 random(words.size());
  for (int i = 0; i < 2000; ++i) {
    std::string line = "print ";
    for (unsigned count = random() % 8; count > 0; --count) line += words[random() % words.size()];
    REQUIRE_FALSE(prompt({line}).empty());
  }
  CHECK(prompt.value("value") == "5");
}

TEST_CASE("an interruption stops a run at some thread's line") {
  Prompt prompt;
  prompt.interruption = true;
  CHECK_THAT(prompt({"continue"}), ContainsSubstring("Interrupted."));
  CHECK(prompt.line() == lineOf("first line"));
}

}  // namespace
}  // namespace gpulab::debug
