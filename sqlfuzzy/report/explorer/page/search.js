// The search box. A phrase is matched within one item, and never across two.
const normal = (text) => text.toLowerCase().replace(/\s+/g, " ").trim();
const searchable = remembered(() => Object.entries(data.items).map(([item, { text, cell, column, term }]) => (
  { item: Number(item), text: normal(text), names: [text, cell, column, term].map(normal) })));

// Whether the phrase starts a word of the text, so that "male" is not found in "female".
function startsWord(text, phrase) {
  for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1)) {
    if (at === 0 || !/[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}]/u.test(text[at - 1])) return true;
  }
  return false;
}

const itemsNamed = (phrase) => searchable().filter(({ names }) => names.includes(phrase)).map(({ item }) => item);

// The items that a phrase names in full, as an item, a column or a term. Failing those, the ones that it begins.
function itemsMatching(phrase) {
  const named = itemsNamed(phrase);
  return named.length ? named : searchable().filter(({ text }) => startsWord(text, phrase)).map(({ item }) => item);
}

// A list of matching items for each phrase. A name may hold a comma or "and", so text is split only if it must be.
function phraseMatches(text, separators = [/,|⇒|=>/, / and | then /]) {
  const items = itemsMatching(text);
  if (items.length || !separators.length) return [items];
  const phrases = text.split(separators[0]).map(normal).filter(Boolean);
  return phrases.flatMap((phrase) => phraseMatches(phrase, separators.slice(1)));
}

function searchTests(typed) {
  const text = normal(typed);
  if (!text) return [];
  const number = text.match(/^(?:rule |#)?(\d+)$/)?.[1];
  if (!number) return phraseMatches(text).map(onEitherSide);
  const numbered = ruleNumbered(Number(number));
  const hasItem = onEitherSide(itemsNamed(text));  // an item's name may be a number too
  return [(rule) => rule === numbered || hasItem(rule)];
}
