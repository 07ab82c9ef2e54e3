"use strict";
const all = (query, within = document) => [...within.querySelectorAll(query)];
const filters = document.getElementById("filters");

function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const nothingLeft = (text) => html("p", { className: "note empty" }, text);

function showSection() {
  const links = all("nav a");
  const hash = links.some((link) => link.hash === location.hash) ? location.hash : "#overall";
  for (const section of all("section")) section.hidden = !["#all", `#${section.id}`].includes(hash);
  for (const link of links) link.ariaCurrent = link.hash === hash ? "page" : null;
  scrollTo(0, 0);
}

// Whatever names no loss or optimizer passes that filter.
function passes(about) {
  return [...filters.elements].every(
    (filter) => !filter.value || !about[filter.name] || about[filter.name] === filter.value);
}

function filterTables() {
  for (const grid of all(".grid")) {
    const rows = all("tr[data-optimizer]", grid);
    for (const row of rows) row.hidden = !passes(row.dataset);
    grid.querySelector(".empty")?.remove();
    if (rows.length && rows.every((row) => row.hidden)) {
      grid.append(nothingLeft("No entrant in this table matches the filters."));
    }
  }
}

// Text sorts by its words and by the values of its numbers, so lr=0.01 comes before lr=0.1.
function sortKey(cell) {
  if (cell.classList.contains("n")) return [Number(cell.dataset.v?.replace("inf", "Infinity"))];
  return cell.textContent.split(/(\d+(?:\.\d+)?(?:e[-+]?\d+)?)/)
    .map((part, index) => (index % 2 ? Number(part) : part));
}

function compare(first, second) {
  for (const [index, a] of first.entries()) {
    if (index >= second.length) return 1;
    const b = second[index];
    const order = typeof a === "string" ? a.localeCompare(b, "en") : (a > b) - (a < b);
    if (order) return order;
  }
  return first.length - second.length;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const rows = all("tr:not(.pinned)", body).map((row) => [row, sortKey(row.cells[heading.cellIndex])]);
  rows.sort(([, a], [, b]) => Number.isNaN(a[0]) - Number.isNaN(b[0]) || sign * compare(a, b));
  body.append(...rows.map(([row]) => row));
}

// Paper can't scroll, so a wide table is printed as several, each with the names of its rows.
function splitForPaper() {
  for (const grid of all("section:not([hidden]) .grid[data-parts]")) {
    const parts = JSON.parse(grid.dataset.parts).map((columns) => {
      const part = html("div", { className: "grid part" }, ...grid.cloneNode(true).children);
      for (const row of all("tr", part)) row.replaceChildren(...columns.map((c) => row.cells[c]));
      return part;
    });
    grid.after(...parts);
  }
}

function joinAfterPaper() {
  for (const part of all(".part")) part.remove();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("th")) sortBy(target.closest("th"));
});
filters.addEventListener("change", filterTables);
addEventListener("hashchange", showSection);
addEventListener("beforeprint", () => { joinAfterPaper(); splitForPaper(); });
addEventListener("afterprint", joinAfterPaper);
showSection();
