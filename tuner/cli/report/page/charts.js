// The charts of one winner.

const FRAME = { width: 350, height: 215, left: 54, right: 338, top: 14, bottom: 178 };
const brief = (value) => String(Number(value.toPrecision(3)));

function linearTicks(least, most, leastStep = 0) {
  const rough = Math.max((most - least) / 4, leastStep), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, i) => (first + i) * step);
}

function logTicks(least, most) {
  if (most / least < 4) return linearTicks(least, most);
  const ticks = [], factors = most / least < 60 ? [1, 2, 5] : [1];
  const stride = Math.ceil(Math.log10(most / least) / 5);
  for (let power = Math.floor(Math.log10(least)); 10 ** power <= most; power += stride) {
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  }
  return ticks.filter((tick) => tick >= least && tick <= most);
}

const linearAxis = (most, label, leastStep) =>
  ({ share: (value) => value / most, ticks: linearTicks(0, most, leastStep), label });
const logAxis = (least, most, label) =>
  ({ share: (value) => Math.log(value / least) / Math.log(most / least), ticks: logTicks(least, most), label });
const timeAxis = (least, most) => logAxis(least / 1.08, most * 1.08, (ms) => duration(ms, brief));

// `draw` gets the functions that place a value along each axis.
function plot(title, across, up, caption, draw) {
  const { left, right, top, bottom } = FRAME;
  const x = (value) => left + (right - left) * across.share(value), y = (value) => bottom - (bottom - top) * up.share(value);
  return svg("svg", { viewBox: `0 0 ${FRAME.width} ${FRAME.height}`, role: "img", "aria-label": title },
    up.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, up.label(tick)),
    ]),
    svg("line", { class: "grid", x1: left, x2: right, y1: bottom, y2: bottom }),
    across.ticks.map((tick) => [
      svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 4 }),
      svg("text", { x: Math.min(x(tick), right - 6), y: bottom + 16, "text-anchor": "middle" }, across.label(tick)),
    ]),
    svg("text", { x: (left + right) / 2, y: FRAME.height - 3, "text-anchor": "middle" }, caption),
    draw(x, y));
}

function progressChart({ progress }) {
  if (!progress?.best.length) return null;
  const times = [...progress.best, ...progress.sample].map(([, ms]) => ms), title = "Best time against tuning time";
  // A few very slow trials would flatten the curve.
  const least = Math.min(...times), most = Math.min(Math.max(...times), Math.max(6 * least, 1.5 * progress.best[0][1]));
  const axes = [linearAxis(progress.seconds * 1.02, brief), timeAxis(least, most)];
  const note = `Each dot is a trial${times.some((ms) => ms > most) ? "; slower ones sit at the top" : ""}.`;
  return card(title, note, plot(title, ...axes, "seconds of tuning", (x, y) => {
    const steps = progress.best.map(([at, ms], i) => (i ? `H${x(at)}V${y(ms)}` : `M${x(at)} ${y(ms)}`));
    return [
      ...progress.sample.map(([at, ms]) => svg("circle", { class: "dot", cx: x(at), cy: y(Math.min(ms, most)), r: 2 })),
      svg("path", { class: "curve", d: `${steps.join("")}H${x(progress.seconds * 1.02)}` }),
    ];
  }));
}

function spreadChart({ histogram, default_ms: standard }) {
  if (!histogram?.least_ms || !histogram.most_ms) return null;
  const { least_ms: least, most_ms: most, counts } = histogram, title = "Spread of all variants";
  const edge = (i) => least * (most / least) ** (i / counts.length);
  const axes = [timeAxis(Math.min(least, standard ?? least), Math.max(most, standard ?? 0)),
    linearAxis(1.12 * Math.max(...counts), brief, 1)];
  const note = `The median takes ${formats.gain(histogram.median_ms / least)} the best time.`;
  return card(title, note, plot(title, ...axes, "variants, by the time of a call", (x, y) => [
    ...counts.map((count, i) => svg("rect", {
      class: i ? "dot" : "winner", x: x(edge(i)), y: y(count),
      width: Math.max(0.5, x(edge(i + 1)) - x(edge(i)) - 1), height: y(0) - y(count),
    })),
    standard && svg("line", { class: "mark", x1: x(standard), x2: x(standard), y1: FRAME.top, y2: FRAME.bottom }),
    standard && svg("text", { class: "mark", x: Math.min(x(standard), FRAME.right - 10), y: FRAME.top - 4, "text-anchor": "middle" }, "default"),
  ]));
}

// A kernel that states only its bytes has no place under a roof, and is shown against the bandwidth.
function bandwidthChart(w) {
  const rows = [["winner", w.gbps, "best"], ["default", w.gbps * ratio(w.ms, w.default_ms)],
    ["reference", w.gbps * ratio(w.ms, w.reference_ms)], ["the device", w.limit.gbps]].filter(([, rate]) => rate);
  const most = Math.max(...rows.map(([, rate]) => rate)), title = "Against the device's bandwidth";
  return card(title, "It states no arithmetic, so the roof is flat.", plot(title, { ticks: [], share: (v) => v / rows.length },
    linearAxis(1.1 * most, brief), "GB/s", (x, y) => rows.map(([name, rate, best], i) => svg("g", {},
      svg("rect", { class: best ? "winner" : "dot", x: x(i + 0.2), y: y(rate), width: x(0.6) - x(0), height: y(0) - y(rate) }),
      svg("text", { x: x(i + 0.5), y: FRAME.bottom + 16, "text-anchor": "middle" }, name)))));
}

function rooflineChart(w) {
  if (!w.limit || !w.gbps) return null;
  if (!w.gflops || !w.limit.gflops) return bandwidthChart(w);
  const { gbps, gflops } = w.limit, intensity = w.gflops / w.gbps, ridge = gflops / gbps, title = "Roofline";
  const points = [["winner", w.ms], ["reference", w.reference_ms], ["default", w.default_ms]]
    .filter(([, ms]) => ms).map(([name, ms]) => ({ name, rate: (w.gflops * w.ms) / ms }));
  const rates = points.map((point) => point.rate), least = Math.min(intensity, ridge) / 8, most = Math.max(intensity, ridge) * 12;
  const axes = [logAxis(least, most, brief), logAxis(Math.min(least * gbps, ...rates) / 1.5, Math.max(gflops, ...rates) * 1.8, brief)];
  const note = `GFLOP/s. The roof: ${digits(gbps)} GB/s, ${digits(gflops)} GFLOP/s.`;
  return card(title, note, plot(title, ...axes, "operations for each byte", (x, y) => {
    const isApart = (point, i) => points.slice(0, i).every((other) => Math.abs(y(other.rate) - y(point.rate)) > 11);
    return [
      svg("path", { class: "curve", d: `M${x(least)} ${y(least * gbps)}L${x(ridge)} ${y(gflops)}H${x(most)}` }),
      ...points.filter(isApart).map(({ name, rate }, i) => svg("g", {},
        svg("circle", { class: i ? "dot" : "winner", cx: x(intensity), cy: y(rate), r: i ? 4 : 5 }),
        svg("text", { x: x(intensity) + 9, y: y(rate) + (i ? 4 : 13) }, name))),
    ];
  }));
}

function effectsChart({ parameters }) {
  if (!parameters?.length) return null;
  const worst = Math.max(1.5, ...parameters.flatMap((parameter) => parameter.values.map((each) => each.cost)));
  const row = ({ value, cost }) => [
    html("code", {}, String(value)),
    html("div", {},
      html("div", { class: cost <= 1 ? "bar best" : "bar", style: `width: ${5 + (60 * Math.log(cost)) / Math.log(worst)}%` }),
      formats.gain(cost)),
  ];
  const effect = ({ name, share, values }) => html("div", {},
    html("h3", {}, name, html("span", { class: "soft" }, ` ${formats.share(share)}`)), html("div", { class: "bars" }, values.map(row)));
  return card("Effect of each parameter", "The share of the spread that it explains, and the best time with each value over the best of all.",
    html("div", { class: "effects" }, parameters.map(effect)), "wide");
}

function heatChart({ heat, parameters }) {
  if (!heat) return null;
  const [across, down] = [heat.across, heat.down].map((name) => parameters.find((each) => each.name === name).values);
  const times = heat.ms.flat().filter(Boolean), least = Math.min(...times), most = Math.max(1.5 * least, ...times);
  const cell = (ms) => {
    if (!ms) return html("td", { title: "not tried" });
    const share = Math.sqrt(Math.log(ms / least) / Math.log(most / least)), cost = ms / least;
    const style = `background: hsl(${165 - 145 * share} 70% 48% / ${0.28 + 0.5 * Math.abs(share - 0.45)})`;
    return html("td", { style, class: ms === least ? "best" : "", title: formats.time(ms) }, cost.toFixed(cost < 2 ? 2 : cost < 10 ? 1 : 0));
  };
  const heads = (values) => values.map(({ value }) => html("th", {}, String(value)));
  return card("The two that matter most", `The best time over the best of all: ${heat.across} across, ${heat.down} down.`,
    html("div", { class: "scroll" }, html("table", { class: "heat" }, html("tr", {}, html("th", {}), heads(across)),
      heads(down).map((head, i) => html("tr", {}, head, heat.ms[i].map(cell))))));
}
