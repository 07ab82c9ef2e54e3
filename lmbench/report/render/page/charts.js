const { methods, charts } = JSON.parse(document.getElementById("chart-data").textContent);
const BOX = { width: 440, height: 280, left: 56, right: 430, top: 8, bottom: 242 };
const NEAR = 20;
const tip = document.getElementById("tip");
const switchedOff = new Set();

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// The ends and the ticks of an axis come with the data, and are the same as in the figures.
const WARPS = {
  linear: (value) => value,
  log: (value) => Math.log10(Math.max(value, 1e-300)),
  logit: (value) => -Math.log(100 / Math.min(Math.max(value, 0.05), 99.95) - 1),
};

function placer({ scale, low, high }, from, to) {
  return (value) => +(from + (to - from) * (WARPS[scale](value) - low) / (high - low)).toFixed(1);
}

function frame(chart, x, y) {
  const rule = (d) => svg("path", { d, stroke: "#e8ebee" });
  const label = (at, words) => svg("text", { "text-anchor": "middle", ...at }, words);
  return [
    ...chart.x.ticks.flatMap(([tick, text]) => [
      rule(`M${x(tick)} ${BOX.top}V${BOX.bottom}`),
      label({ x: x(tick), y: BOX.bottom + 15 }, text)]),
    ...chart.y.ticks.flatMap(([tick, text]) => [
      rule(`M${BOX.left} ${y(tick)}H${BOX.right}`),
      label({ x: BOX.left - 5, y: y(tick), dy: 4, "text-anchor": "end" }, text)]),
    label({ x: (BOX.left + BOX.right) / 2, y: BOX.height - 6 }, chart.x.title),
    label({ transform: `translate(10 ${BOX.bottom / 2}) rotate(-90)` }, chart.y.title),
  ];
}

function stroke(method) {
  return { fill: "none", stroke: method.colour, "stroke-width": 1.7,
    "stroke-dasharray": method.dashes.map((length) => 1.7 * length).join(" ") };
}

// Fades every curve but one method's. For no method, or one that is hidden, it fades none.
function singleOut(index) {
  const on = index !== undefined && !switchedOff.has(index);
  for (const curve of all("section:not([hidden]) .curve")) {
    const isIt = Number(curve.dataset.method) === index;
    curve.classList.toggle("faded", on && !isIt);
    curve.classList.toggle("singled", on && isIt);
  }
}

function curveShape(curve, x, y) {
  const method = methods[curve.method];
  const [middle, low = middle, high = middle] = curve.y;
  const trace = (heights) => curve.x.map((value, i) => [x(value), y(heights[i])]);
  const dots = curve.dots || middle.length === 1 ? trace(middle) : [];
  return svg("g", { class: `curve${curve.validation ? " validation" : ""}`, "data-method": curve.method },
    svg("polygon", { points: [...trace(high), ...trace(low).reverse()].join(" "), fill: method.colour }),
    svg("polyline", { points: trace(middle).join(" "), ...stroke(method) }),
    ...dots.map(([cx, cy]) => dot(method, cx, cy)));
}

// A lone point has no line to carry its dashes, so it is hollow where they would be.
function dot(method, cx, cy) {
  const fill = method.dashes.length ? "white" : method.colour;
  return svg("circle", { cx, cy, r: 2.6, fill, stroke: method.colour, "stroke-width": 1.2 });
}

function describe(chart, curve, i) {
  const [middle, low, high] = curve.y.map((part) => part[i]);
  const place = chart.x.ticks.find(([tick]) => tick === curve.x[i])?.[1] ?? curve.x[i];
  const spread = chart.hasRange ? ` (${low} to ${high})` : ` ± ${+(middle - low).toPrecision(3)}`;
  const height = curve.validation ? chart.y.title.replace("test", "validation") : chart.y.title;
  return [methods[curve.method].name, `${chart.x.title}: ${place}`,
    `${height}: ${middle}${low === undefined ? "" : spread}`].join("\n");
}

function stopPointing() {
  tip.hidden = true;
  singleOut();
}

function pointAt(event, chart, curves, x, y) {
  const at = new DOMPoint(event.clientX, event.clientY)
    .matrixTransform(event.currentTarget.getScreenCTM().inverse());
  const nearest = curves
    .flatMap((curve) => curve.x.map((value, i) => (
      { curve, i, distance: Math.hypot(x(value) - at.x, y(curve.y[0][i]) - at.y) })))
    .reduce((best, point) => (point.distance < best.distance ? point : best));
  if (nearest.distance > NEAR) return stopPointing();
  Object.assign(tip, { hidden: false, textContent: describe(chart, nearest.curve, nearest.i) });
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.max(event.clientY - tip.offsetHeight - 10, 0)}px`;
  singleOut(nearest.curve.method);
}

function chartFigure(chart) {
  const curves = chart.curves.filter(({ method }) => passes(methods[method]) && !switchedOff.has(method));
  const figure = html("figure", {}, html("h4", {}, chart.title));
  if (!curves.length) {
    figure.append(nothingLeft("No curve is left: change the filters, or show all."));
    return figure;
  }
  const [x, y] = [placer(chart.x, BOX.left, BOX.right), placer(chart.y, BOX.bottom, BOX.top)];
  const size = [BOX.right - BOX.left, BOX.bottom - BOX.top];
  const dotted = (height) => svg("path",
    { d: `M${BOX.left} ${y(height)}H${BOX.right}`, stroke: "#333", "stroke-dasharray": "1 3" });
  const plot = svg("svg", { x: BOX.left, y: BOX.top, width: size[0], height: size[1],
    viewBox: [BOX.left, BOX.top, ...size].join(" "),
    style: `--band: ${Math.min(0.14, 0.4 / curves.length)}` },
    ...(chart.reference === null ? [] : [dotted(chart.reference)]),
    ...curves.map((curve) => curveShape(curve, x, y)).reverse());
  const picture = svg("svg",
    { viewBox: `0 0 ${BOX.width} ${BOX.height}`, role: "img", "aria-label": chart.title },
    ...frame(chart, x, y), plot);
  picture.onpointermove = (event) => pointAt(event, chart, curves, x, y);
  picture.onpointerleave = stopPointing;
  figure.append(picture, html("p", { className: "note" }, chart.note));
  return figure;
}

function switchOff(indices) {
  const off = [...indices];
  switchedOff.clear();
  for (const index of off) switchedOff.add(index);
  drawCharts();
}

function legendItem(index) {
  const method = methods[index];
  const sample = svg("svg", { width: 28, height: 8 },
    svg("path", { d: "M0 4H28", ...stroke(method) }), dot(method, 14, 4));
  const others = (indices) => [...indices].filter((other) => other !== index);
  const isOff = switchedOff.has(index);
  return html("span", { onpointerenter: () => singleOut(index), onpointerleave: () => singleOut() },
    html("button", { className: "toggle", ariaPressed: String(!isOff), title: "Hide or show",
      onclick: () => switchOff(isOff ? others(switchedOff) : [...switchedOff, index]) }, sample, method.name),
    html("button", { className: "only", onclick: () => switchOff(others(methods.keys())) }, "only"));
}

function drawCharts() {
  for (const holder of all("section:not([hidden]) .charts")) {
    const own = charts[holder.dataset.charts];
    const drawn = new Set(own.flatMap((chart) => chart.curves.map((curve) => curve.method)));
    holder.replaceChildren(...own.map(chartFigure));
    holder.previousElementSibling.replaceChildren(
      ...[...drawn].sort((a, b) => a - b).filter((index) => passes(methods[index])).map(legendItem),
      html("button", { className: "every", onclick: () => switchOff([]) }, "show all"));
  }
}

filters.addEventListener("change", drawCharts);
addEventListener("hashchange", drawCharts);
drawCharts();
