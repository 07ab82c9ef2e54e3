const charts = JSON.parse(document.getElementById("chart-data").textContent);
const BOX = { width: 400, height: 270, left: 52, right: 388, top: 8, bottom: 232 };
const SPREAD = "Mean ± standard deviation over seeds, on a logit scale. ";
const LARGEST = "Of a ladder, the largest budget is drawn. ";
const VIEWS = [
  { name: "Final accuracy by CPU budget", x: "budgets", y: "final", xScale: "log", dots: true,
    xTitle: "CPU seconds", yTitle: "test accuracy, %",
    note: SPREAD + "Each point is a separate run, at the time that it took. Dotted: the target." },
  { name: "Accuracy by CPU time", x: "seconds", y: "accuracy", xScale: "log",
    xTitle: "CPU seconds", yTitle: "test accuracy, %", note: SPREAD + LARGEST },
  { name: "Accuracy by epoch", x: "epochs", y: "accuracy",
    xTitle: "epoch", yTitle: "test accuracy, %",
    note: SPREAD + LARGEST + "Equal epochs are not equal work." },
  { name: "Training loss by epoch", x: "epochs", y: "loss", yScale: "log",
    xTitle: "epoch", yTitle: "training loss",
    note: "Median and range over the seeds that did not diverge. " + LARGEST },
  { name: "Performance profiles", x: "x", y: "y", xScale: "log", yScale: "linear",
    panels: [{ dataset: "", series: charts.profiles }],
    xTitle: "CPU time to the target, over the fastest pair's", yTitle: "% of data sets",
    note: "Higher is better. A pair that misses a target never gets that data set's step." },
].map((view) => ({ panels: charts.panels, xScale: "linear", yScale: "logit", ...view }))
  .filter((view) => view.panels.some((panel) => panel.series.some((series) => series[view.y])));
let currentView = VIEWS[0];
const switchedOff = new Set();

function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function linearTicks(low, high) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = unit * [1, 2, 5, 10].find((factor) => (high - low) / (unit * factor) <= 6.001);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function logTicks(low, high) {
  if (high - low < 0.7) return linearTicks(10 ** low, 10 ** high);
  const factors = high - low > 2.5 ? [1] : [1, 2, 5];
  const ticks = [];
  for (let power = Math.floor(low); power <= high; power += Math.ceil((high - low) / 7)) {
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  }
  return ticks.filter((tick) => tick >= 10 ** low && tick <= 10 ** high);
}

// On a logit scale, 97% and 98% are as far apart as 50% and 60%.
function logit(percent) {
  const clipped = Math.min(Math.max(percent, 0.05), 99.95);
  return Math.log(clipped / (100 - clipped));
}

// Evenly spaced places, each moved to the roundest percentage near it.
function logitTicks(low, high) {
  const ticks = [0.1, 0.3, 0.5, 0.7, 0.9].map((share) => {
    const place = low + share * (high - low);
    const exact = 100 / (1 + Math.exp(-place));
    return [10, 5, 1, 0.5, 0.1, 0.01].map((step) => Math.round(exact / step) * step)
      .find((tick) => Math.abs(logit(tick) - place) < 0.08 * (high - low));
  });
  return [...new Set(ticks)].filter(Boolean);
}

const SCALES = {
  linear: [(value) => value, linearTicks],
  log: [Math.log10, logTicks],
  logit: [logit, logitTicks],
};

function scale(values, kind, from, to) {
  const [warp, ticks] = SCALES[kind];
  const [least, most] = values.map(warp).reduce(
    ([a, b], value) => [Math.min(a, value), Math.max(b, value)], [Infinity, -Infinity]);
  const margin = 0.05 * (most - least) || 0.5;
  const [low, high] = [least - margin, most + margin];
  const place = (value) => (from + (to - from) * (warp(value) - low) / (high - low)).toFixed(1);
  return { place, ticks: ticks(low, high) };
}

function pointsOf(series, view) {
  const [middle, low = middle, high = middle] = series[view.y];
  const fits = (value, kind) => value !== null && (kind !== "log" || value > 0);
  return series[view.x].map((x, i) => ({ x, y: middle[i], low: low[i], high: high[i] }))
    .filter((point) => fits(point.x, view.xScale) && fits(point.y, view.yScale))
    .map((point) => (fits(point.low, view.yScale) ? point : { ...point, low: point.y }));
}

// Slow starts may run off the bottom of a ladder's axis, but every curve's best point is in view.
function heightsInView(curves, view) {
  const all = curves.flatMap((curve) => curve.points.map((point) => point.y));
  if (view.yScale === "linear") return [0, 100];
  if (!view.dots) return all;
  all.sort((a, b) => a - b);
  const best = curves.map((curve) => Math.max(...curve.points.map((point) => point.y)));
  return [all[all.length > 30 ? Math.floor(0.1 * all.length) : 0], ...best];
}

function axes(x, y, view) {
  const text = (tick) => (tick && tick < 1e-4 ? tick.toExponential(0) : +tick.toPrecision(5));
  const rule = (d) => svg("path", { d, stroke: "#e8ebee" });
  const label = (at, words) => svg("text", { "text-anchor": "middle", ...at }, words);
  return [
    ...x.ticks.flatMap((tick) => [
      rule(`M${x.place(tick)} ${BOX.top}V${BOX.bottom}`),
      label({ x: x.place(tick), y: BOX.bottom + 15 }, text(tick))]),
    ...y.ticks.flatMap((tick) => [
      rule(`M${BOX.left} ${y.place(tick)}H${BOX.right}`),
      label({ x: BOX.left - 5, y: y.place(tick), dy: 4, "text-anchor": "end" }, text(tick))]),
    label({ x: (BOX.left + BOX.right) / 2, y: BOX.height - 6 }, view.xTitle),
    label({ transform: `translate(10 ${BOX.bottom / 2}) rotate(-90)` }, view.yTitle),
  ];
}

function stroke(method) {
  return { fill: "none", stroke: method.colour, "stroke-width": 1.7,
    "stroke-dasharray": method.dashes.map((length) => 1.7 * length).join(" ") };
}

function highlight(element, index) {
  const fade = (on) => () => {
    for (const curve of document.querySelectorAll("#panels .curve")) {
      const isIt = Number(curve.dataset.method) === index;
      curve.classList.toggle("faded", on && !isIt);
      curve.classList.toggle("singled", on && isIt);
    }
  };
  element.addEventListener("mouseenter", fade(true));
  element.addEventListener("mouseleave", fade(false));
  return element;
}

function curveShape({ series, points }, x, y, view) {
  const method = charts.methods[series.method];
  const trace = (part) => points.map((point) => `${x.place(point.x)},${y.place(point[part])}`);
  const band = { points: [...trace("high"), ...trace("low").reverse()].join(" "),
    fill: method.colour, "pointer-events": "none" };
  const dots = view.dots || points.length === 1 ? points : [];
  const name = series.about && !view.dots ? `${method.name}: ${series.about}` : method.name;
  return highlight(svg("g", { class: "curve", "data-method": series.method },
    svg("title", {}, name),
    svg("polygon", band),
    svg("polyline", { points: trace("y").join(" "), ...stroke(method) }),
    ...dots.map((point) => svg("circle",
      { cx: x.place(point.x), cy: y.place(point.y), r: 2.6, fill: method.colour })),
  ), series.method);
}

function panelFigure(panel, view) {
  const curves = panel.series
    .filter((one) => one[view.y] && passes(charts.methods[one.method]) && !switchedOff.has(one.method))
    .map((series) => ({ series, points: pointsOf(series, view) }))
    .filter((curve) => curve.points.length);
  if (!curves.length) return "";
  const targets = view.dots && panel.target ? [panel.target] : [];
  const xs = curves.flatMap((curve) => curve.points.map((point) => point.x));
  const x = scale(xs, view.xScale, BOX.left, BOX.right);
  const y = scale([...heightsInView(curves, view), ...targets], view.yScale, BOX.bottom, BOX.top);
  const size = [BOX.right - BOX.left, BOX.bottom - BOX.top];
  const plot = svg("svg", { x: BOX.left, y: BOX.top, width: size[0], height: size[1],
    viewBox: [BOX.left, BOX.top, ...size].join(" "),
    style: `--band: ${Math.min(0.14, 0.4 / curves.length)}` },
    ...targets.map((target) => svg("path", { d: `M${BOX.left} ${y.place(target)}H${BOX.right}`,
      stroke: "#333", "stroke-dasharray": "1 3" })),
    ...curves.reverse().map((curve) => curveShape(curve, x, y, view)));
  return html("figure", {}, html("h3", {}, panel.dataset),
    svg("svg", { viewBox: `0 0 ${BOX.width} ${BOX.height}`, role: "img", "aria-label": view.name },
      ...axes(x, y, view), plot));
}

function legendButton(index) {
  const method = charts.methods[index];
  const toggle = () => { switchedOff.delete(index) || switchedOff.add(index); drawCharts(); };
  const sample = svg("svg", { width: 28, height: 8 }, svg("path", { d: "M0 4H28", ...stroke(method) }));
  const properties = { onclick: toggle, ariaPressed: String(!switchedOff.has(index)) };
  return highlight(html("button", properties, sample, method.name), index);
}

function drawCharts() {
  const view = currentView;
  const panels = view.panels.filter(passes);
  const drawn = panels.flatMap((panel) => panel.series.filter((series) => series[view.y]));
  const methods = [...new Set(drawn.map((series) => series.method))];
  const fill = (id, children) => document.getElementById(id).replaceChildren(...children);
  fill("views", VIEWS.map((one) => html("button",
    { ariaPressed: String(one === view), onclick: () => { currentView = one; drawCharts(); } },
    one.name)));
  fill("legend", methods.filter((index) => passes(charts.methods[index])).map(legendButton));
  fill("panels", panels.map((panel) => panelFigure(panel, view)));
  fill("view-note", [view.note + " Point at a name to single it out; click it to hide it."]);
}

if (currentView) {
  filters.addEventListener("change", drawCharts);
  drawCharts();
}
