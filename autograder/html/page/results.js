// The pages of one lab's result, and of one program's run.

import { costSection, timingSection, totalOf } from "./costs.js";
import {
  advice,
  amount,
  badge,
  card,
  counted,
  distinct,
  html,
  meter,
  paragraph,
  prose,
  spaced,
  table,
  toneOf,
} from "./dom.js";
import { diagnosticsCard, findingCard, mismatchCard, pictureCard } from "./findings.js";
import { Listings, linkedCard } from "./source.js";
import { streamSection } from "./streams.js";

function scoreFigure(status, score, most) {
  return html(
    `div.score.${toneOf(status)}`,
    score !== null && [html("b", amount(score)), ` of ${amount(most)} `],
    badge(toneOf(status), spaced(status)),
  );
}

function ruleCard(listings, { name, why, evidence, zeroes_lab: zeroesLab, penalty, locations }) {
  const points = penalty > 0 ? `, which costs ${counted(penalty, "point")}` : "";
  const cost = zeroesLab ? ", so the lab scores 0" : points;
  return linkedCard(listings, {
    tone: "error",
    title: `Rule \`${name}\` is broken${cost}`,
    locations,
    before: [paragraph(why), paragraph(evidence)],
  });
}

function budgetCard(listings, { name, idea, measure, case: caseName, value, limit, locations }) {
  return linkedCard(listings, {
    tone: "warning",
    title: `Budget \`${name}\` is missed`,
    locations,
    before: paragraph(
      `In case ${caseName}, \`${measure}\` is ${amount(value)}, and full marks need at most ${amount(limit)}.`,
    ),
    after: advice("Idea", idea),
  });
}

// For the first failure, if no other card tells of it.
function failureCard(failure) {
  const isTold =
    !failure.hidden && ["finding", "wrong-answer", "broken-rule"].includes(failure.outcome);
  return (
    !isTold &&
    card(
      "bad",
      `Case ${failure.name} fails`,
      paragraph(failure.reason),
      failure.hidden &&
        paragraph("A hidden case keeps to the contract. Test its edges with `make mytests`."),
    )
  );
}

// A mistake has no shape in a few elements, so the largest map is worth seeing beside the first
// failure, unless a finding has already named the line.
function mismatchCards(cases) {
  const wrong = cases.flatMap((each) => each.mismatches.map((mismatch) => ({ each, mismatch })));
  const namesLine = ({ severity, locations }) =>
    severity === "error" && locations.some(({ line }) => line);
  const mapped = wrong.filter(
    ({ each, mismatch }) => mismatch.map.length > 0 && !each.findings.some(namesLine),
  );
  mapped.sort((a, b) => b.mismatch.total - a.mismatch.total);
  return distinct([wrong[0], mapped[0]]).map((one) => one && mismatchCard(one.mismatch, one.each));
}

function labProblems(listings, result, picture) {
  const failure = result.cases.find(({ passed }) => !passed);
  const caseOf = ({ message }) =>
    result.cases.find(({ findings }) => findings.some((each) => each.message === message))?.name;
  const findings = (severity) =>
    result.findings
      .filter((finding) => finding.severity === severity)
      .map((finding) => findingCard(listings, finding, caseOf(finding)));
  const messageTitle = {
    "build-error": "The file does not compile",
    "not-started": "This lab is not started",
  };
  return [
    diagnosticsCard(
      listings,
      messageTitle[result.status] ?? "There is no score, which is not a zero",
      result.message,
      toneOf(result.status),
    ),
    result.broken_rules.map((rule) => ruleCard(listings, rule)),
    failure && failureCard(failure),
    findings("error"),
    mismatchCards([...result.cases, ...result.gpu_cases]),
    picture && pictureCard(picture),
    result.budgets
      .filter((budget) => budget.case && budget.score < budget.max_score)
      .map((budget) => budgetCard(listings, budget)),
    findings("warning"),
    diagnosticsCard(listings, "The compiler warns", result.warnings, "caution"),
  ];
}

function caseTable(cases) {
  return table(
    ["Case", "Sizes", "Verdict", "Why"],
    cases.map((each) => [
      each.name,
      each.arguments,
      badge(each.passed ? "good" : "bad", spaced(each.outcome)),
      [
        prose(each.reason),
        each.output &&
          html("details", html("summary", "What it printed"), html("pre", each.output)),
      ],
    ]),
  );
}

function scoreSection({ cases, budgets }) {
  const passes = cases.filter(({ passed }) => passed).length;
  const row = (name, score, most, note) => [
    name,
    `${amount(score)} of ${amount(most)}`,
    meter(score + 0.005 < most ? "caution" : "good", score / (most || 1)),
    note,
  ];
  const earned = Math.floor(100 * totalOf(cases, "score") + 1e-6) / 100;
  return (
    cases.length > 0 && [
      table(
        ["Part", "Points", "Share", "Measured"],
        [
          row("cases", earned, totalOf(cases, "max_score"), `${passes} of ${cases.length} pass`),
          ...budgets.map(({ name, score, max_score: most, case: measured, value, limit }) =>
            row(
              name,
              score,
              most,
              measured
                ? `${amount(value)}, for a budget of ${amount(limit)}`
                : "counts once every case passes",
            ),
          ),
        ],
      ),
      html("details", html("summary", "Every case"), caseTable(cases)),
    ]
  );
}

function labSections(result, { sources, picture }) {
  const listings = new Listings(sources);
  return {
    "To fix": labProblems(listings, result, picture),
    Score: scoreSection(result),
    Cost: costSection(listings, result.lines, result.profiled_case),
    Streams: streamSection(result.timeline),
    Timings: timingSection(result),
    Source: listings.whole(),
  };
}

// `mark` is the gradebook's, after any late penalty. With it, there may be no `result`.
export function labPage({ mark, result, exhibits }) {
  const { lab, status, score, max_score: most } = mark ?? result;
  const origin =
    result?.device &&
    `${result.device} · ${result.compiler} · lab ${result.lab_version.slice(0, 8)}`;
  const scope = result?.partial && "Only the chosen cases ran, so this is not the lab's score.";
  return {
    title: mark ? `${lab} · ${mark.student}` : lab,
    facts: [origin, scope, ...(mark?.notes ?? [])].filter(Boolean),
    figure: scoreFigure(status, result?.partial ? null : score, most),
    sections: result ? labSections(result, exhibits) : {},
  };
}

export function programPage({ program, exhibits }) {
  const { built, findings, launches, exit_status: exitStatus, signal } = program;
  const listings = new Listings(exhibits.sources);
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const ending = signal ? `ended by signal ${signal}` : `exit status ${exitStatus}`;
  const isClean = built && errors === 0 && exitStatus === 0;
  return {
    title: Object.keys(exhibits.sources).join(", "),
    facts: [
      [
        program.compiler,
        built && ` · ${counted(launches, "launch", "launches")} · ${ending}`,
      ],
    ],
    figure: badge(
      isClean ? "good" : "bad",
      built ? `${counted(errors, "error")} found` : "build error",
    ),
    sections: {
      "To fix": [
        findings.map((finding) => findingCard(listings, finding)),
        diagnosticsCard(
          listings,
          built ? "The compiler warns" : "The program does not build",
          program.diagnostics,
          built ? "caution" : "bad",
        ),
      ],
      Cost: costSection(listings, program.lines),
      Streams: streamSection(program.timeline),
      Source: listings.whole(),
    },
  };
}
