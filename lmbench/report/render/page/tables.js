"use strict";
const filters = document.getElementById("filters");

// Whatever names no data set, loss or optimizer passes that filter.
function passes(about) {
  return [...filters.elements].every(
    (filter) => !filter.value || !about[filter.name] || about[filter.name] === filter.value);
}

function filterTables() {
  for (const element of document.querySelectorAll("article, .grid, tbody tr")) {
    element.hidden = !passes(element.dataset);
  }
  for (const heading of document.querySelectorAll("th[data-dataset]")) {
    const hidden = !passes(heading.dataset);
    for (const row of heading.closest("table").rows) row.cells[heading.cellIndex].hidden = hidden;
  }
}

function sortKey(cell) {
  if (!cell.classList.contains("n")) return cell.textContent;
  return cell.dataset.v === "inf" ? Infinity : Number(cell.dataset.v);
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  // Lines of reference values, such as the majority rate, stay on top.
  const hasPairs = body.querySelector("[data-optimizer]");
  const rows = [...body.rows].filter((row) => !hasPairs || row.dataset.optimizer);
  rows.sort((first, second) => {
    const [a, b] = [first, second].map((row) => sortKey(row.cells[heading.cellIndex]));
    if (typeof a === "string") return sign * a.localeCompare(b, "en", { numeric: true });
    return Number.isNaN(a) - Number.isNaN(b) || sign * ((a > b) - (a < b));
  });
  body.append(...rows);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
filters.addEventListener("change", filterTables);
