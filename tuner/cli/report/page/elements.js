// Elements, figures and tables. A string among an element's children always becomes a text node.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const digits = (value) => (value >= 999.5 ? Math.round(value).toLocaleString("en") : value.toPrecision(3));
const known = (show) => (value) => (Number.isFinite(value) ? show(value) : "–");
const duration = (ms, show = digits) =>
  ms < 0.1 ? `${show(1e3 * ms)} µs` : ms < 1e4 ? `${show(ms)} ms` : `${show(ms / 1e3)} s`;
const formats = {
  time: known((ms) => duration(ms)),
  gain: known((ratio) => `${digits(ratio)}×`),
  rate: known(digits),
  count: known((count) => count.toLocaleString("en")),
  share: known((share) => `${Math.round(100 * share)}%`),
};
const ratio = (a, b) => (a && b ? a / b : null);

function config(values) {
  const pairs = Object.entries(values ?? {}).map(([name, value]) => html("span", {}, html("i", {}, `${name}=`), `${value} `));
  return html("div", { class: "config" }, pairs.length ? pairs : "no parameters");
}

function card(title, note, body, kind = "") {
  return html("div", { class: `card ${kind}` }, html("h3", {}, title), html("p", { class: "soft" }, note), body);
}

function tiles(figures) {
  const shown = figures.filter(([value]) => value !== "–");
  return html("div", { class: "tiles" }, shown.map(([value, label]) =>
    html("div", { class: "card" }, html("b", {}, value), html("span", { class: "soft" }, label))));
}

// What is unknown sorts last either way.
function compare(a, b, direction) {
  if (a == null || b == null) return (a == null) - (b == null);
  return direction * (typeof a === "number" ? a - b : String(a).localeCompare(String(b), "en", { numeric: true }));
}

// A column has a `title`, a `value` to sort by, and either a `format` for a number or perhaps a `cell`.
function table(columns, rows, isMarked = () => false) {
  const kind = (column) => ({ class: column.format ? "number" : "" });
  const content = (column, row) =>
    column.cell?.(row) ?? column.format?.(column.value(row)) ?? String(column.value(row) ?? "");
  const lines = rows.map((row) => ({
    row,
    node: html("tr", { class: isMarked(row) ? "marked" : "" }, columns.map((c) => html("td", kind(c), content(c, row)))),
  }));
  const body = html("tbody", {});
  const show = () => lines.forEach((line) => body.append(line.node));
  const heads = columns.map((column) => {
    const head = html("th", kind(column), html("button", {}, column.title));
    head.addEventListener("click", () => {
      const direction = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      lines.sort((a, b) => compare(column.value(a.row), column.value(b.row), direction));
      show();
    });
    return head;
  });
  show();
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body));
}
