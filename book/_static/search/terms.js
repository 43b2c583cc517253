// The terms under which a word is indexed and sought: one spelling of it, and the stem of that.
const SearchTerms = (() => {
  // Both the pages and the query pass through these rules, and nobody sees the result. So it does
  // no harm that they also turn "horizon" into "horison".
  const SPELLINGS = [
    [/(..[iy])z/, "$1s"], // quantize, analyze
    [/(..)our/, "$1or"], // neighbour, favourite
    [/(..og)ue(s?)$/, "$1$2"], // catalogue
    [/(..og)u(ed|ing)$/, "$1$2"], // catalogued
    [/(..[bt])re(s?)$/, "$1er$2"], // centre, fibre
    [/(..[bt])r(ed|ing)$/, "$1er$2"], // centred
    [/(...l)l(?!y)/, "$1"], // modelling, fulfill
    [/(licen|defen|offen|preten|practi)c/, "$1s"], // licence, practice
    [/gramme(s?)$/, "gram$1"], // programme
    [/dgement/, "dgment"], // judgement
    [/(.)ae/, "$1e"], // encyclopaedia
    [/^ageing/, "aging"],
    [/^artefact/, "artifact"],
    [/^grey/, "gray"],
    [/^learnt$/, "learned"],
    [/^sceptic/, "skeptic"],
  ];
  const QUESTION_WORDS = ["an", "can", "do", "does", "how", "i", "what", "when", "which", "why"];
  // `stopwords` and `Stemmer` come from Sphinx's language_data.js.
  const common = new Set([...stopwords, ...QUESTION_WORDS]);
  const stemmer = new Stemmer();
  const remembered = new Map();

  /** For a word in lower case: its spelling, and then its stem if that differs. */
  function of(word) {
    if (!remembered.has(word)) {
      let spelling = word.normalize("NFKD").replace(/\p{M}/gu, "");
      for (const [pattern, replacement] of SPELLINGS) {
        spelling = spelling.replace(pattern, replacement);
      }
      remembered.set(word, [...new Set([spelling, stemmer.stemWord(spelling)])]);
    }
    return remembered.get(word);
  }

  /** The words of a text that say what it is about. If it has only common words, those. */
  function keyWords(text) {
    const words = SearchWords.split(text).map(({ word }) => word);
    const rare = words.filter((word) => !common.has(word));
    return rare.length ? rare : words;
  }

  /** A text's stems in order, between spaces, so that `includes` finds a phrase in another. */
  function phrase(text) {
    const stems = keyWords(text).map((word) => of(word).at(-1));
    return ` ${stems.join(" ")} `;
  }

  return { of, keyWords, phrase };
})();
