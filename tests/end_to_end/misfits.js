// What a reader of the page could not see whole, as a sentence for each fault.
async () => {
  const SMALLEST_SCALE = 0.7; // Of a formula: its letters are then 11 px, and its subscripts 8.
  const SMALLEST_CODE = 9; // Pixels.
  const SMALLEST_LABEL = 8.5; // Pixels: what a phone makes of a figure that the build just accepts.
  const article = document.querySelector(".bd-article") ?? document.querySelector("main");
  const all = (selector) => [...article.querySelectorAll(selector)].filter(isShown);
  const width = (element) => element.getBoundingClientRect().width;
  const faults = [];

  function isShown(element) {
    return element.checkVisibility() && !element.closest("mjx-assistive-mml, .visually-hidden");
  }

  function report(element, fault) {
    const section = element.closest("section")?.id ?? "";
    const text = (element.alt ?? element.textContent).replace(/\s+/g, " ").trim().slice(0, 60);
    faults.push(`#${section}: ${fault}: ${text}`);
  }

  function* textNodes(element) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) yield walker.currentNode;
  }

  function boxesOf(node, start, end) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((box) => box.width > 0);
  }

  // Content wider than its box, whether that scrolls, clips or spills. Only the innermost is named.
  const tooWide = [article, ...all(":not(svg, svg *, .copybtn, input)")].filter(
    (box) => box.clientWidth > 0 && box.scrollWidth > box.clientWidth + 1,
  );
  for (const box of tooWide) {
    if (tooWide.some((inner) => inner !== box && box.contains(inner))) continue;
    report(box, `${box.scrollWidth} px of content in a ${box.localName} of ${box.clientWidth} px`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");

  // A scroll bar cannot reach what sticks out on the left, so it has no width above.
  const column = article.getBoundingClientRect();
  for (const element of all("mjx-container > svg, img, table, pre")) {
    const box = element.getBoundingClientRect();
    if (box.left < column.left - 1) report(element.parentElement, "cut off on the left");
  }

  for (const formula of all("mjx-container > svg")) {
    const ruler = document.createElement("div");
    ruler.style.cssText = `position: fixed; width: ${formula.getAttribute("width")}`;
    formula.after(ruler);
    const scale = width(formula) / width(ruler);
    ruler.remove();
    if (scale < SMALLEST_SCALE) {
      report(formula.parentElement, `formula shrunk to ${Math.round(100 * scale)}%, so break it`);
    }
  }

  // The build tries the labels of the figures that a page draws, but not of a picture in a file.
  for (const picture of all("img[src$='.svg']")) {
    const copy = document.body.appendChild(document.createElement("div"));
    const drawing = copy.attachShadow({ mode: "open" });
    drawing.innerHTML = await (await fetch(picture.currentSrc)).text();
    drawing.querySelector("svg").style.cssText = `width: ${width(picture)}px; height: auto`;
    const sizes = [...drawing.querySelectorAll("text, tspan")].map((label) => {
      const { a, b } = label.getScreenCTM();
      return parseFloat(getComputedStyle(label).fontSize) * Math.hypot(a, b);
    });
    copy.remove();
    const smallest = Math.min(...sizes);
    if (smallest < SMALLEST_LABEL) report(picture, `labels of ${smallest.toFixed(1)} px`);
  }

  for (const block of all("pre")) {
    if (parseFloat(getComputedStyle(block).fontSize) < SMALLEST_CODE) report(block, "tiny code");
    let start = null; // Of the first word of the line.
    let losesIndent = false;
    for (const node of textNodes(block)) {
      for (const { 0: text, index } of node.data.matchAll(/\n|\S(?:.*\S)?/g)) {
        if (text === "\n") start = null;
        else {
          for (const box of boxesOf(node, index, index + text.length)) {
            start ??= box.left;
            // Beyond the middle, a hanging line would have too little room.
            losesIndent ||= box.left < Math.min(start, column.left + column.width / 2) - 1;
          }
        }
      }
    }
    if (losesIndent) report(block, "a line wraps to the left of its indentation");
  }

  for (const block of all(".cell_output pre.aligned")) {
    const lineHeight = parseFloat(getComputedStyle(block).lineHeight);
    const rows = [...block.children].filter((line) => /\S {2,}\S/.test(line.textContent));
    const wrapped = rows.find((row) => row.offsetHeight > 1.5 * lineHeight);
    if (wrapped) report(wrapped, "printed columns wrap");
  }

  for (const cell of all("table:not(.indextable) :is(td, th)")) {
    const isData = cell.closest(".cell_output") !== null;
    if (isData && cell.closest("thead") && cell.textContent === "...") {
      report(cell.closest("table"), "pandas left out columns");
    }
    // Words of code, and numbers.
    const words = isData ? /\d[\d.,]*/g : /\S+/g;
    const parts = isData ? [cell] : [...cell.querySelectorAll("code")];
    for (const node of parts.flatMap((part) => [...textNodes(part)])) {
      for (const { 0: word, index } of node.data.matchAll(words)) {
        const boxes = boxesOf(node, index, index + word.length);
        const length = boxes.reduce((sum, box) => sum + box.width, 0);
        const couldFit = length < 0.9 * width(cell.closest("table").parentElement);
        if (boxes.length > 1 && couldFit) report(cell, `"${word}" breaks in a table`);
      }
    }
  }
  return faults;
}
