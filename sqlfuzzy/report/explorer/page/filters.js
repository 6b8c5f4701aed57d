// The filter form, and the rules that pass it.
const fields = byId("filters").elements;
const MAIN_MEASURES = ["support", "confidence", "base_rate", "lift"];

// An option's value is the numbers of the items that it stands for.
function offerItems(select, side) {
  const used = new Set();
  for (const place of new Set(column(side))) for (const item of data.itemsets[place]) used.add(item);
  const byColumn = Map.groupBy([...used].sort((a, b) => a - b), (item) => data.items[item].column);
  for (const [name, items] of byColumn) {
    const options = items.map((item) => new Option(data.items[item].text, item));
    if (items.length === 1) select.append(...options);
    else select.append(element("optgroup", { label: name }, new Option(`${name}: any term`, items.join()), ...options));
  }
}

function offerChoices() {
  offerItems(fields.left, "antecedent");
  offerItems(fields.right, "consequent");
  const others = Object.keys(data.measures).filter((name) => !MAIN_MEASURES.includes(name));
  fields.measure.append(...others.map((name) => new Option(measureName(name), name)));
}

function labelBound() {
  const name = fields.measure.value;
  fields.bound.disabled = !name;
  byId("bound-name").textContent = (name === "p_value" ? "At most" : "At least") + (isShare(name) ? " (%)" : "");
}

// For each itemset, whether it has one of these items.
function having(items) {
  const wanted = new Set(items.map(Number));
  return data.itemsets.map((itemset) => itemset.some((item) => wanted.has(item)));
}

function bounded(name, input) {
  // Rounded as the values were, so that a rule exactly on the bound passes.
  const [values, bound] = [column(name), Math.fround(input.valueAsNumber / (isShare(name) ? 100 : 1))];
  return name === "p_value" ? (rule) => values[rule] <= bound : (rule) => values[rule] >= bound;
}

function filterTests() {
  const [left, right, tests] = [column("antecedent"), column("consequent"), []];
  for (const word of fields.search.value.toLowerCase().split(/\s+/).filter(Boolean)) {
    const found = having(Object.keys(data.items).filter((item) => data.items[item].text.toLowerCase().includes(word)));
    tests.push((rule) => found[left[rule]] || found[right[rule]]);
  }
  for (const [select, side] of [[fields.left, left], [fields.right, right]]) {
    const found = select.value && having(select.value.split(","));
    if (found) tests.push((rule) => found[side[rule]]);
  }
  for (const name of ["support", "confidence", "lift"]) if (fields[name].value) tests.push(bounded(name, fields[name]));
  if (fields.measure.value && fields.bound.value) tests.push(bounded(fields.measure.value, fields.bound));
  const most = fields.most.valueAsNumber;
  if (most) tests.push((rule) => data.itemsets[left[rule]].length + data.itemsets[right[rule]].length <= most);
  return tests;
}

const passing = (rules, tests) => tests.reduce((kept, test) => kept.filter(test), rules);
