// The run's data. Rules are held as columns, and a rule is known by its place in them.
const data = JSON.parse(document.getElementById("data").textContent);

function decoded(text, Type) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Type(bytes.buffer);
}

function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

const column = remembered((name) =>
  name in data.measures ? decoded(data.measures[name], Float32Array) : decoded(data.rules[name], Int32Array));
const ruleCount = column("rule").length;
const conditions = (rule) => data.itemsets[column("antecedent")[rule]];
const outcomes = (rule) => data.itemsets[column("consequent")[rule]];
const ruleNumbered = (number) => column("rule").indexOf(number);

const itemsetPlaces = remembered(() => new Map(data.itemsets.map((items, place) => [items.join(), place])));
const itemsetPlace = (items) => itemsetPlaces().get(items.toSorted((a, b) => a - b).join());
const supportOf = (items) => (items.length ? data.supports[itemsetPlace(items)] : 1);

// The rule with these sides, or -1.
function ruleWith(left, right) {
  const [x, y, consequents] = [itemsetPlace(left), itemsetPlace(right), column("consequent")];
  return column("antecedent").findIndex((place, rule) => place === x && consequents[rule] === y);
}
