// What is wrong: the compiler's errors, findings, and outputs that differ.

import { advice, amount, badge, box, card, drawing, html, paragraph, prose, table } from "./dom.js";
import { linkedCard } from "./source.js";
import { CELL } from "./warp.js";

export function diagnosticsCard(listings, title, text, tone) {
  for (const line of text.split("\n")) {
    const [, file, number, severity, message] =
      line.match(/^(.+?):(\d+):(?:\d+:)? (error|warning): (.*)/) ?? [];
    if (file) listings.annotate({ file, line: Number(number) }, severity, message);
  }
  return text && card(tone, title, html("pre", { tabindex: 0 }, text));
}

// The two sides of a race, in each of the orders that nothing rules out.
function racePicture(locations) {
  const verbs = {
    read: "reads",
    written: "writes",
    used: "uses",
    "atomically updated": "atomically updates",
  };
  const sides = locations.flatMap(({ label, line }) => {
    const [, done, who] = label.match(/^(.+?) by (.+)/) ?? [];
    const act = Object.hasOwn(verbs, done) ? verbs[done] : done;
    return who
      ? [
          {
            who,
            act: line ? `${act}, line ${line}` : act,
            tone: ["read", "used"].includes(done) ? "plain" : "bad",
          },
        ]
      : [];
  });
  const timelines = (title, first) =>
    html(
      "figure",
      html("figcaption", title),
      html(
        "div.race",
        sides.map(({ who, act, tone }, side) => [
          html("span.who", prose(who)),
          [first, 1 - first].map((turn) => html("span.track", turn === side && badge(tone, act))),
        ]),
        html("span.time", "time →"),
      ),
    );
  return (
    sides.length === 2 &&
    html(
      "div.side-by-side",
      timelines("One run may go like this", 0),
      timelines("The next may go like this", 1),
    )
  );
}

export function findingCard(
  listings,
  { kind, severity, message, detail, hint, locations },
  caseName,
) {
  return linkedCard(listings, {
    tone: severity,
    title: `${severity}: ${message}`,
    note: message,
    locations,
    before: [caseName && html("p.faint", `First in case ${caseName}`), paragraph(detail)],
    after: [kind === "race" && racePicture(locations), advice("Hint", hint)],
  });
}

function mapPicture({ output, map }) {
  const cells = map.map((row, y) =>
    [...row].map((mark, x) =>
      box(mark === "x" ? "used" : "empty", x * CELL + 1, y * CELL + 1, CELL - 2, CELL - 2),
    ),
  );
  const [width, height] = [map[0].length * CELL, map.length * CELL];
  const picture = drawing(width, height, `Where ${output} is wrong`, cells);
  picture.style.maxWidth = `${1.5 * width}px`;
  return html(
    "figure.map.bad",
    html("figcaption", prose(`Where \`${output}\` is wrong: a filled cell holds a wrong value`)),
    picture,
  );
}

export function mismatchCard(mismatch, { name, arguments: sizes }) {
  const { output, call, wrong, total, nature, pattern, samples, map } = mismatch;
  const title =
    total === 1
      ? `\`${output}\` is wrong`
      : `${amount(wrong)} of ${amount(total)} values of \`${output}\` ${wrong === 1 ? "is" : "are"} wrong`;
  return card(
    "bad",
    prose(call ? `${title} with ${call}` : title),
    html("p.faint", `In case ${name}`, sizes && ` (${sizes})`),
    paragraph(`${nature} ${pattern}`),
    html(
      "div.side-by-side",
      table(
        ["Element", "Expected", "Yours"],
        samples.map(({ element, expected, got }) => [html("code", element), expected, got]),
      ),
      map.length > 0 && mapPicture(mismatch),
    ),
  );
}

// `pixels` is base64, of three bytes each.
function canvasOf(width, height, pixels, label) {
  const bytes = atob(pixels);
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let i = 0; i < bytes.length; ++i) image.data[i + Math.floor(i / 3)] = bytes.charCodeAt(i);
  const canvas = html("canvas", { width, height, role: "img", "aria-label": label });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

export function pictureCard({ output, width, height, got, expected, difference }) {
  const views = { Yours: got, Expected: expected, "Red where they differ": difference };
  return card(
    "bad",
    prose(`\`${output}\` as an image, in a case of ${width} by ${height} pixels`),
    html(
      "div.pictures",
      Object.entries(views).map(([title, pixels]) =>
        html("figure", html("figcaption", title), canvasOf(width, height, pixels, title)),
      ),
    ),
  );
}
