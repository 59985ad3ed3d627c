// The page: an overview, and then a section for each kernel and shape.

const report = JSON.parse(document.getElementById("data").textContent);
const deviceOf = (entry) => `${entry.device}, driver ${entry.driver}`;
const sum = (entries, key) => entries.reduce((total, entry) => total + entry[key], 0);
const column = (title, value, more = {}) => ({ title, value, ...more });
const numbers = (title, value, format) => column(title, value, { format: formats[format] });
const configColumn = (title, key) => column(title, (row) => JSON.stringify(row[key]), { cell: (row) => config(row[key]) });

function meanGain(key) {
  const gains = report.winners.map((w) => ratio(w[key], w.ms)).filter(Boolean);
  return Math.exp(gains.reduce((total, gain) => total + Math.log(gain), 0) / gains.length);
}

const isUnverified = (w) => w.conditions.includes("unverified");

function winnersTable(winners) {
  const link = (w) => (w.top ? html("a", { href: `#${w.anchor}` }, w.kernel) : w.kernel);
  return table([
    column("kernel", (w) => w.kernel, { cell: link }),
    column("shape", (w) => w.shape),
    numbers("time", (w) => w.ms, "time"),
    numbers("vs default", (w) => ratio(w.default_ms, w.ms), "gain"),
    numbers("vs reference", (w) => ratio(w.reference_ms, w.ms), "gain"),
    numbers("of limit", (w) => w.limit?.share, "share"),
    column("bound by", (w) => w.limit?.bound),
    numbers("trials", (w) => w.trials, "count"),
    numbers("failed", (w) => w.failed, "count"),
    ...(winners.some(isUnverified) ? [column("verified", (w) => (isUnverified(w) ? "unverified" : "yes"))] : []),
    ...(winners.some((w) => w.stale) ? [column("stale", (w) => w.stale)] : []),
  ], winners);
}

function comparisonCard(comparison) {
  const note = `First: ${deviceOf(comparison.first)}. Second: ${deviceOf(comparison.second)}.`;
  return card(`The second is ${formats.gain(comparison.speedup)} as fast`, note, table([
    column("kernel", (pair) => pair.kernel),
    column("shape", (pair) => pair.shape),
    numbers("first", (pair) => pair.first_ms, "time"),
    numbers("second", (pair) => pair.second_ms, "time"),
    numbers("speed-up", (pair) => pair.speedup, "gain"),
  ], comparison.pairs));
}

function overview() {
  const { winners, unsolved } = report, all = [...winners, ...unsolved];
  const uncharted = winners.filter((w) => !w.top).length;
  return html("section", { style: "margin-top: 0" },
    html("div", {}, html("h1", {}, "kwhet report"), html("p", { class: "soft" }, report.database)),
    tiles([
      [formats.count(winners.length), winners.length === 1 ? "winner" : "winners"],
      [formats.count(sum(all, "trials")), `trials, of which ${formats.count(sum(all, "failed"))} failed`],
      [formats.gain(meanGain("default_ms")), "over the defaults"],
      [formats.gain(meanGain("reference_ms")), "over the references"],
    ]),
    !all.length && html("p", {}, "There are no results yet. ", html("code", {}, "kwhet tune"), " finds some."),
    report.comparison && comparisonCard(report.comparison),
    [...new Set(winners.map(deviceOf))].map((name) =>
      card(name, "", winnersTable(winners.filter((w) => deviceOf(w) === name)))),
    uncharted > 0 && html("p", { class: "soft" }, `${uncharted} winners have no section here; name a kernel or a device for those.`));
}

function topCard({ top, heat }) {
  return top.length > 0 && card("Fastest variants", "As timed in the search. The winner, shaded, then won the finals.", table([
    numbers("time", (row) => row.ms, "time"),
    numbers("cost", (row) => row.ms / top[0].ms, "gain"),
    configColumn("parameters", "config"),
  ], top, (row) => row.is_winner), heat ? "rest" : "wide");
}

function failuresCard({ failures }) {
  return failures.length > 0 && card("Failures", "By cause, with an example of each.", table([
    numbers("count", (row) => row.count, "count"),
    column("status", (row) => row.status),
    column("cause", (row) => row.detail, { cell: (row) => html("pre", {}, row.detail) }),
    configColumn("example", "config"),
  ], failures));
}

function heading(entry, more) {
  return html("div", {}, html("h2", {}, entry.kernel, " ", html("small", {}, entry.shape)),
    html("p", { class: "soft" }, `${deviceOf(entry)}. ${more}`));
}

function winnerSection(w) {
  const conditions = `${w.conditions.startsWith("cold") ? "cold" : "warm"} caches and ${w.conditions.includes("given") ? "given" : "generated"} data`;
  const load = w.conditions.includes("busy") ? ", beside a running application" : "";
  const source = w.source ? html("pre", {}, w.source) : html("p", { class: "soft" }, "On its own device, kwhet emit prints it.");
  return html("section", { id: w.anchor },
    heading(w, `Tuned on ${w.tuned_at.slice(0, 10)}, with ${conditions}${load}.`),
    tiles([
      [formats.time(w.ms), "a call"],
      [formats.gain(ratio(w.default_ms, w.ms)), "over the default"],
      [formats.gain(ratio(w.reference_ms, w.ms)), "over the reference"],
      [formats.rate(w.gflops), "GFLOP/s"],
      [formats.rate(w.gbps), "GB/s"],
      [formats.share(w.limit?.share), "of the device's limit"],
    ]),
    html("div", { class: "card verdict" }, config(w.config), w.limit && html("p", {}, w.limit.why),
      isUnverified(w) && html("p", { class: "bad" }, "Unverified: its answer was never compared, and no application gets it."),
      w.stale && html("p", { class: "bad" }, `Stale: ${w.stale}. Tune it again.`)),
    html("div", { class: "cards" }, progressChart(w), spreadChart(w), rooflineChart(w)),
    effectsChart(w),
    html("div", { class: "cards" }, heatChart(w), topCard(w)),
    failuresCard(w),
    html("details", { class: "card" }, html("summary", {}, "The winner's source"), source));
}

report.winners.forEach((w, i) => (w.anchor = `winner-${i + 1}`));
document.querySelector("main").replaceChildren(
  overview(),
  ...report.winners.filter((w) => w.top).map(winnerSection),
  ...report.unsolved.map((entry) => html("section", {}, heading(entry, "It has no winner."), failuresCard(entry))));
