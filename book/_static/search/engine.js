// Ranking the site's passages for a query, with MiniSearch.
class SearchEngine {
  // `context` is the page's title and the heading above a passage.
  static FIELD_WEIGHTS = { heading: 3, bold: 2, text: 1, code: 0.25, context: 0.2 };
  static PHRASE_WEIGHT = 2;
  static GLOSSARY_NAME_WEIGHT = 2;
  static MOST_WORDS = 12;

  /** What can be found: each topic's heading, which has no `passage`, and each of its passages. */
  #targets = [];
  #knownTerms = new Set();
  #index = new MiniSearch({
    fields: Object.keys(SearchEngine.FIELD_WEIGHTS),
    tokenize: (text) => SearchWords.splitWithCompounds(text).map(({ word }) => word),
    processTerm: (word) => {
      const terms = SearchTerms.of(word);
      terms.forEach((term) => this.#knownTerms.add(term));
      return terms;
    },
    searchOptions: {
      boost: SearchEngine.FIELD_WEIGHTS,
      // A query arrives as finished terms.
      tokenize: (term) => [term],
      processTerm: (term) => term,
    },
  });

  constructor(pages) {
    for (const page of pages) {
      for (const topic of page.topics) {
        this.#add({ page, topic }, { heading: topic.heading, context: page.title });
        for (const passage of topic.passages) {
          const fields = { bold: passage.bold, context: `${page.title} ${topic.heading}` };
          fields[passage.is_code ? "code" : "text"] = passage.text;
          this.#add({ page, topic, passage }, fields);
        }
      }
    }
  }

  #add(target, fields) {
    this.#index.add({ id: this.#targets.length, ...fields });
    this.#targets.push(target);
  }

  /** The best hit of each topic, best first. `isPartial` if no passage has all the words. */
  search(text) {
    const words = [...new Set(SearchTerms.keyWords(text))].slice(0, SearchEngine.MOST_WORDS);
    const queries = words.map((word) => this.#queryFor(word));
    const withAll = this.#matches({ queries, combineWith: "AND" });
    const matches = withAll.length ? withAll : this.#matches({ queries, combineWith: "OR" });

    const phrase = SearchTerms.phrase(text);
    const hits = matches.map((match) => this.#hit(match, words, phrase));
    hits.sort((a, b) => b.isDefinition - a.isDefinition || b.score - a.score);
    const best = new Map();
    for (const hit of hits) {
      if (!best.has(hit.topic)) best.set(hit.topic, hit);
    }
    return { hits: [...best.values()], isPartial: !withAll.length };
  }

  /** A word that no page has may be unfinished, or else mistyped. */
  #queryFor(word) {
    const terms = SearchTerms.of(word);
    if (terms.some((term) => this.#knownTerms.has(term))) {
      return { queries: terms, combineWith: "OR" };
    }
    const spelling = terms[0];
    if ([...this.#knownTerms].some((term) => term.startsWith(spelling))) {
      return { queries: [spelling], prefix: true };
    }
    return { queries: [spelling], fuzzy: spelling.length > 4 && 0.2, maxFuzzy: 2 };
  }

  /** The context may supply some of the words, but a passage must have one itself. */
  #matches(query) {
    const hasOwnWord = ({ match }) => Object.values(match).flat().some((f) => f !== "context");
    return this.#index.search(query).filter(hasOwnWord);
  }

  #hit(match, words, phrase) {
    const { page, topic, passage } = this.#targets[match.id];
    const terms = new Set(match.terms);
    const hasPhrase = SearchTerms.phrase(passage?.text ?? topic.heading).includes(phrase);
    const isGlossaryName = topic.is_entry && !passage;
    let score = match.score * page.weight;
    if (hasPhrase) score *= SearchEngine.PHRASE_WEIGHT;
    if (isGlossaryName) score *= SearchEngine.GLOSSARY_NAME_WEIGHT;
    const isDefinition = isGlossaryName && this.#isNamed(topic, words, terms);
    return { page, topic, passage, terms, score, isDefinition };
  }

  /** Whether the query's words, which matched `terms`, are a whole name of a glossary entry. */
  #isNamed(entry, words, terms) {
    const isMatched = (word) => SearchTerms.of(word).some((term) => terms.has(term));
    // A heading may hold an abbreviation in brackets, and synonyms after slashes.
    const fullNames = entry.heading.split(" / ");
    return [...fullNames, ...fullNames.flatMap((name) => name.split(" ("))]
      .map((name) => [...new Set(SearchTerms.keyWords(name))])
      .some((name) => name.length === words.length && name.every(isMatched));
  }
}
