// The search page. A query and a passage only ever enter it as text, never as HTML.
(() => {
  const HITS_AT_A_TIME = 20;
  const SNIPPET_LENGTH = 240;
  const LEAD_LENGTH = 80;
  const TYPING_PAUSE_MS = 150;

  const form = document.getElementById("search-form");
  const input = form.elements.q;
  const status = document.getElementById("search-status");
  const list = document.getElementById("search-hits");
  const more = document.getElementById("search-more");
  const engine = new SearchEngine(SEARCH_PAGES);
  let unlisted = [];
  let typing;

  function search() {
    clearTimeout(typing);
    typing = undefined;
    const query = input.value.trim();
    // With the query in the address, Back returns to these results.
    history.replaceState(null, "", `?${new URLSearchParams({ q: query })}`);
    const { hits, isPartial } = engine.search(query);
    status.textContent = query && summary(query, hits.length, isPartial);
    unlisted = hits;
    list.replaceChildren();
    listMore();
  }

  function summary(query, count, isPartial) {
    if (!count) return `Nothing was found for “${query}”. Try another word, or the glossary.`;
    const results = count === 1 ? "1 result" : `${count} results`;
    if (isPartial) return `No passage has all of “${query}”. With some of its words: ${results}.`;
    return `${results} for “${query}”.`;
  }

  function listMore() {
    const items = unlisted.splice(0, HITS_AT_A_TIME).map(listItem);
    list.append(...items);
    more.hidden = !unlisted.length;
    return items;
  }

  function listItem({ page, topic, passage, terms }) {
    // A heading is shown with the prose that follows it.
    const quoted = passage ?? topic.passages.find(({ is_code }) => !is_code) ?? { text: "" };
    const found = wordsWith(terms, `${topic.heading} ${quoted.text}`);

    const link = element("a", "search-heading", SearchWords.marked(topic.heading, found));
    const { anchor } = passage && !topic.is_entry ? passage : topic;
    link.href = `${page.url}?${new URLSearchParams({ mark: [...found].join(" ") })}#${anchor}`;
    const text = excerpt(quoted.is_code ? bestLine(quoted.text, found) : quoted.text, found);
    const snippet = SearchWords.marked(text, found);
    return element(
      "li",
      "search-hit",
      element("p", "search-source", page.title === topic.heading ? "" : page.title),
      link,
      element("p", "search-snippet", quoted.is_code ? element("code", "", snippet) : snippet),
    );
  }

  /** The words of a text, as it spells them, that have one of the terms. */
  function wordsWith(terms, text) {
    const words = SearchWords.splitWithCompounds(text).map(({ word }) => word);
    return new Set(words.filter((word) => SearchTerms.of(word).some((term) => terms.has(term))));
  }

  function occurrences(text, found) {
    return SearchWords.splitWithCompounds(text).filter(({ word }) => found.has(word));
  }

  /** The first of the texts that has the most of the words found. */
  function richest(texts, found) {
    const counts = texts.map((text) => new Set(occurrences(text, found).map((o) => o.word)).size);
    return texts[counts.indexOf(Math.max(...counts))];
  }

  function bestLine(code, found) {
    return richest(code.split("\n"), found);
  }

  /** A short text whole, and of a long one the stretch that has the most of the words found. */
  function excerpt(text, found) {
    if (text.length <= SNIPPET_LENGTH) return text;
    const starts = occurrences(text, found).map(({ start }) => Math.max(0, start - LEAD_LENGTH));
    const stretches = (starts.length ? starts : [0]).map((start) => {
      const end = start + SNIPPET_LENGTH;
      let stretch = text.slice(start, end);
      // Drop the words that the cuts went through.
      if (start > 0) stretch = stretch.replace(/^\S*\s/, "… ");
      if (end < text.length) stretch = stretch.replace(/\s\S*$/, " …");
      return stretch;
    });
    return richest(stretches, found);
  }

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  /** The arrow keys move through the box and the results. */
  function moveFocus(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    if (typing) search();
    const stops = [input, ...list.querySelectorAll("a"), more];
    stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  }

  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
    // This also puts a phone's keyboard away.
    list.querySelector("a")?.focus();
  });
  more.addEventListener("click", () => listMore()[0].querySelector("a").focus());
  for (const part of [input, list, more]) part.addEventListener("keydown", moveFocus);

  input.value = new URLSearchParams(location.search).get("q") ?? "";
  search();
  // A phone's keyboard would cover the results.
  if (!list.children.length || matchMedia("(hover: hover)").matches) input.focus();
})();
