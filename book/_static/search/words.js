// Finding the words of a text, and marking some of them.
const SearchWords = (() => {
  /** Each word, with where it starts and ends. An underscore or a hyphen parts two words. */
  function split(text) {
    return [...text.matchAll(/[\p{L}\p{N}]+/gu)].map(located);
  }

  /** The words, and each hyphenated one whole as well, so that "reranking" finds "re-ranking". */
  function splitWithCompounds(text) {
    const compounds = [...text.matchAll(/[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)+/gu)].map(located);
    return [...compounds, ...split(text)].sort((a, b) => a.start - b.start);
  }

  function located(match) {
    const word = match[0].toLowerCase().replaceAll("-", "");
    return { word, start: match.index, end: match.index + match[0].length };
  }

  /** The text as nodes, with a <mark> around each word that is in the set `wanted`. */
  function marked(text, wanted) {
    const nodes = document.createDocumentFragment();
    let done = 0;
    for (const { word, start, end } of splitWithCompounds(text)) {
      if (start < done || !wanted.has(word)) continue;
      const mark = document.createElement("mark");
      mark.className = "search-mark";
      mark.textContent = text.slice(start, end);
      nodes.append(text.slice(done, start), mark);
      done = end;
    }
    nodes.append(text.slice(done));
    return nodes;
  }

  return { split, splitWithCompounds, marked };
})();
