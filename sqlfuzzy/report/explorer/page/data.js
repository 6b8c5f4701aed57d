// The run's rules. They are held as columns, and a rule is known by its place in them.
const { roles } = data;
const groups = new Map(data.groups);

function decoded(text, Type) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Type(bytes.buffer);
}

function measureColumn({ values, places }) {
  const numbers = decoded(values, Float64Array);
  return places ? Float64Array.from(decoded(places, Uint16Array)).map((place) => numbers[place]) : numbers;
}

const isMeasure = (name) => Object.hasOwn(data.measures, name);
const column = remembered((name) =>
  isMeasure(name) ? measureColumn(data.measures[name]) : decoded(data.rules[name], Int32Array));
const ruleCount = column("rule").length;
const conditions = (rule) => data.itemsets[column("antecedent")[rule]];
const outcomes = (rule) => data.itemsets[column("consequent")[rule]];
const itemsOf = (rule) => [...conditions(rule), ...outcomes(rule)];
const ruleNumbered = (number) => column("rule").indexOf(number);
const groupOf = (item) => groups.get(data.items[item].column);

const itemsetPlaces = remembered(() => new Map(data.itemsets.map((items, place) => [items.join(), place])));
const itemsetPlace = (items) => itemsetPlaces().get(items.toSorted((a, b) => a - b).join());
const supportOf = (items) => data.supports[itemsetPlace(items)] ?? NaN;

// The rule with these sides, or -1.
function ruleWith(left, right) {
  const antecedent = itemsetPlace(left);
  const consequent = itemsetPlace(right);
  const consequents = column("consequent");
  return column("antecedent").findIndex((place, rule) => place === antecedent && consequents[rule] === consequent);
}
