// Builds the elements that every page is made of.
// Data reaches the page only through `build`, as text nodes and attribute values, never as markup.

// Control characters, and marks that would reorder what is around them, are spelled out.
function visible(text) {
  const hidden = /(?![\t\n])[\p{Control}\u202a-\u202e\u2066-\u2069]/gu;
  return text.replace(hidden, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);
}

// `children` are nodes, strings, numbers and lists of those; null, false and "" are left out.
function build(namespace, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElementNS(namespace, tag);
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child?.constructor === Object) {
      for (const [name, value] of Object.entries(child)) node.setAttribute(name, value);
    } else if (child || child === 0) node.append(visible(String(child)));
  }
  return node;
}

// html("a.note", {href: "#top"}, "text", ...)
export const html = (selector, ...children) =>
  build("http://www.w3.org/1999/xhtml", selector, children);
export const svg = (selector, ...children) =>
  build("http://www.w3.org/2000/svg", selector, children);

export function drawing(width, height, label, ...shapes) {
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    shapes,
  );
}

export const box = (kind, x, y, width, height, title) =>
  svg(`rect.${kind}`, { x, y, width, height }, title && svg("title", title));

export const range = (count) => [...Array(count).keys()];
export const sum = (items, sizeOf) => items.reduce((total, item) => total + sizeOf(item), 0);
export const greatest = (items, sizeOf) =>
  items.reduce((most, item) => Math.max(most, sizeOf(item)), 0);
export const distinct = (items) => [...new Set(items)];

// A list of [key, items], in the order of each key's first item.
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups];
}

export const amount = (value) =>
  value.toLocaleString("en", { maximumFractionDigits: value < 1000 ? 2 : 0 });
export const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun, plural = `${noun}s`) =>
  `${amount(count)} ${count === 1 ? noun : plural}`;
export const spaced = (word) => word.replaceAll("-", " ");

// gpulab's messages put names between backticks.
export const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? html("code", part) : part));
// Not if it starts with a name: cudaFree, work.zip.
export const capitalised = (text) =>
  text.replace(/^[a-z](?=[a-z-]*(?: |$))/, (letter) => letter.toUpperCase());
export const paragraph = (text) => text && html("p", prose(text));
export const advice = (word, text) =>
  text && html("p.advice", html("b", word), html("span", prose(capitalised(text))));
export const badge = (tone, text) => html(`span.badge.${tone}`, text);

// `facts` go in small type above the title: "Error", "case 2x3".
export function card({ tone, facts, title }, ...body) {
  const head = html(
    "hgroup",
    html("p.facts", facts.filter(Boolean).join(" · ")),
    html("h3", prose(title)),
  );
  return html(`article.card.${tone}`, head, body);
}

// A name, a bar that is filled to `share`, and that share in words.
export function tally({ tone, name, note, share, figure }) {
  return html(
    `span.tally.${tone}`,
    html("span", html("b", prose(name)), note && html("span.faint", note)),
    html("span.meter", html("i", { style: `width: ${100 * share}%` })),
    html("span.figure", figure),
  );
}

// A mark for each case: filled if it passes.
export function caseStrip(cases) {
  const label = `${cases.filter(({ passed }) => passed).length} of ${cases.length} cases pass`;
  const marks = cases.map(({ name, passed }) => html(passed ? "i.good" : "i.bad", { title: name }));
  return cases.length > 0 && html("span.strip", { role: "img", "aria-label": label }, marks);
}

export function toneOf(status) {
  if (status === "passed") return "good";
  return ["failed", "build-error"].includes(status) ? "bad" : "caution";
}

// `kind` is a class of the table: "numbers" or "stacks".
export function table(kind, titles, rows) {
  const cellsOf = (tag, cells) => cells.map((cell) => html(tag, cell));
  const head = html("thead", html("tr", cellsOf("th", titles)));
  const body = rows.map((cells) => html("tr", cellsOf("td", cells)));
  return html("div.scrolls", html(`table.${kind}`, head, html("tbody", body)));
}

// `sections` maps each title to its content. One with none is left out.
export function showPage({ title, facts, figure, notices = [], sections }) {
  const idOf = (name) => name.toLowerCase().replaceAll(" ", "-");
  const shown = Object.entries(sections).filter(([, body]) => [body].flat(Infinity).some(Boolean));
  document.title = `${visible(title)} · gpulab`;
  document.body.append(
    html(
      "header",
      html(
        "div",
        html("h1", title),
        facts.map((fact) => html("p.faint", fact)),
      ),
      figure,
    ),
    ...notices.map((notice) => html("p.notice", prose(notice))),
    html(
      "nav",
      { "aria-label": "Sections" },
      shown.length > 1 && shown.map(([name]) => html("a", { href: `#${idOf(name)}` }, name)),
    ),
    html(
      "main",
      shown.map(([name, body]) => html("section", { id: idOf(name) }, html("h2", name), body)),
    ),
  );
}
