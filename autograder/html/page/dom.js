// The scripts of this folder are joined into one module, in the order that build.mk gives.
// Data reaches the page only through `build`, as text nodes and attribute values, never as markup.

// Control characters, and marks that would reorder what is around them, are spelled out.
function visible(text) {
  const hidden = /[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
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
const html = (selector, ...children) => build("http://www.w3.org/1999/xhtml", selector, children);
const svg = (selector, ...children) => build("http://www.w3.org/2000/svg", selector, children);

function drawing(width, height, label, ...shapes) {
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    shapes,
  );
}

const box = (kind, x, y, width, height, title) =>
  svg(`rect.${kind}`, { x, y, width, height }, title && svg("title", title));

const range = (count) => [...Array(count).keys()];
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const greatest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
const distinct = (items) => [...new Set(items)];

// A list of [key, items], in the order of each key's first item.
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups];
}

const amount = (value) =>
  value.toLocaleString("en", { maximumFractionDigits: value < 1000 ? 2 : 0 });
const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun, plural = `${noun}s`) =>
  `${amount(count)} ${count === 1 ? noun : plural}`;
const spaced = (word) => word.replaceAll("-", " ");

// gpulab's messages put names between backticks.
const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? html("code", part) : part));
const paragraph = (text) => text && html("p", prose(text));
const advice = (word, text) => text && html("p.hint", html("b", `${word}: `), prose(text));
const badge = (tone, text) => html(`span.badge.${tone}`, text);
const card = (tone, title, ...body) => html(`article.card.${tone}`, html("h3", title), body);
const meter = (tone, share) =>
  html(`span.meter.${tone}`, html("i", { style: `width: ${100 * share}%` }));

function toneOf(status) {
  if (status === "passed") return "good";
  return ["failed", "build-error"].includes(status) ? "bad" : "caution";
}

function table(titles, rows) {
  const rowOf = (tag) => (cells) =>
    html(
      "tr",
      cells.map((cell) => html(tag, cell)),
    );
  return html(
    "div.scrolls",
    html("table", html("thead", rowOf("th")(titles)), html("tbody", rows.map(rowOf("td")))),
  );
}

// `sections` maps each title to its content. One with none is left out.
function showPage({ title, facts, figure, sections }) {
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
    html(
      "nav",
      { "aria-label": "Sections" },
      shown.map(([name]) => html("a", { href: `#${idOf(name)}` }, name)),
    ),
    html(
      "main",
      shown.map(([name, body]) => html("section", { id: idOf(name) }, html("h2", name), body)),
    ),
  );
}
