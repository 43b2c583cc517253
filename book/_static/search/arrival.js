// On a page that a search result leads to: mark the words found, and bring them into view.
(() => {
  const words = new URLSearchParams(location.search).get("mark");
  const target = words && document.getElementById(location.hash.slice(1));
  if (!target) return;

  /** What the result quoted: a passage, a term with its definition, or a section's opening. */
  function quotedParts() {
    if (target.matches("dt")) {
      const parts = [target];
      while (parts.at(-1)?.matches("dt")) parts.push(parts.at(-1).nextElementSibling);
      return parts;
    }
    if (target.matches("section")) {
      return [target.querySelector("h1, h2, h3, h4, h5, h6"), target.querySelector("p[id]")];
    }
    // Sphinx puts an element's second anchor on an empty <span> in it.
    return [target.matches("span:empty") ? target.parentElement : target];
  }

  function markWords(part, wanted) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      // MathJax cannot read a formula with a mark in it.
      if (!text.parentElement.closest(".math")) {
        text.replaceWith(SearchWords.marked(text.data, wanted));
      }
    }
  }

  /** Formulas and pictures move the passage as they load. Follow it until the reader takes over. */
  function keepInView(element) {
    const scroll = () => element.scrollIntoView({ block: "center", behavior: "instant" });
    const observer = new ResizeObserver(scroll);
    observer.observe(document.querySelector("article"));
    addEventListener("load", scroll);
    for (const action of ["wheel", "pointerdown", "keydown", "hashchange"]) {
      const letGo = () => {
        observer.disconnect();
        removeEventListener("load", scroll);
      };
      addEventListener(action, letGo, { once: true, passive: true });
    }
  }

  const parts = quotedParts().filter(Boolean);
  const wanted = new Set(words.split(" "));
  parts.forEach((part) => markWords(part, wanted));
  target.closest("details")?.setAttribute("open", "");
  // After Back or a reload, the browser returns to where the reader was.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    keepInView(parts[0].querySelector("mark") ?? parts[0]);
  }
})();
