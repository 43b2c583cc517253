// No table hides a column. One that is too wide for its box is set tighter, and if that is not
// enough, each row becomes a card whose values are labelled with their columns' headings.
document.addEventListener("DOMContentLoaded", () => {
  const SENTENCE = 40; // Characters. A cell with more gets a column wide enough to read it in.
  const NUMBER = /^[-+\d.e]+( [\d:]+)?$/; // Or a date. Neither may wrap at a hyphen.

  // The rows of a section, with a cell that spans rows or columns at each position that it covers.
  function grid(rows) {
    const cells = rows.map(() => []);
    rows.forEach((row, top) => {
      let left = 0;
      for (const cell of row.cells) {
        while (cells[top][left]) left++;
        for (const covered of cells.slice(top, top + cell.rowSpan)) {
          for (let across = 0; across < cell.colSpan; across++) covered[left + across] = cell;
        }
      }
    });
    return cells;
  }

  // pandas puts the name of the columns above the index, where it would label the wrong thing.
  function headings(table) {
    const head = grid([...(table.tHead?.rows ?? [])]);
    const texts = head.map((row) => row.map((cell) => cell.textContent.trim()));
    const levels = table.querySelectorAll("tbody > tr:first-child > th").length;
    const namesIndex = levels > 0 && texts.at(-1)?.slice(levels).every((text) => !text);
    return (texts[0] ?? []).map((_, column) => {
      if (column < levels) return namesIndex ? texts.at(-1)[column] : "";
      const named = (row) => row[column] && `${row[levels - 1] ?? ""} ${row[column]}`.trim();
      return texts.map(named).filter(Boolean).join(", ");
    });
  }

  function label(table) {
    const labels = headings(table);
    const rows = [...table.tBodies].flatMap((body) => [...body.rows]);
    grid(rows).forEach((cells, top) => {
      cells.forEach((cell, column) => {
        if (cell.parentElement !== rows[top]) {
          // A card needs its own copy of an index that spans several rows.
          cell = rows[top].insertBefore(cell.cloneNode(true), rows[top].cells[column]);
          cell.removeAttribute("id");
          cell.classList.add("card-only");
        }
        const text = cell.textContent.trim();
        cell.dataset.label = labels[column] ?? "";
        cell.classList.toggle("sentence", text.length > SENTENCE);
        cell.classList.toggle("number", NUMBER.test(text));
        cell.classList.toggle("blank", !text && !cell.querySelector("img"));
      });
    });
  }

  function fit(table) {
    const box = table.parentElement;
    const isTooWide = () => box.scrollWidth > box.clientWidth;
    table.classList.remove("tight", "cards");
    if (isTooWide()) table.classList.add("tight");
    if (isTooWide()) table.classList.replace("tight", "cards");
  }

  const article = document.querySelector(".bd-article");
  if (!article) return; // The page of search results.
  const tables = [...article.querySelectorAll("table.table, .cell_output table")];
  const fitAll = () => tables.forEach(fit);
  tables.forEach(label);
  fitAll();

  // Widths change when the maths is typeset, when a fold opens, and with the column.
  addEventListener("load", () => window.MathJax?.startup?.promise.then(fitAll));
  article.addEventListener("toggle", (event) => {
    tables.filter((table) => event.target.contains(table)).forEach(fit);
  }, true);
  let width = article.clientWidth;
  new ResizeObserver(() => {
    if (width !== article.clientWidth) requestAnimationFrame(fitAll);
    width = article.clientWidth;
  }).observe(article);
});
