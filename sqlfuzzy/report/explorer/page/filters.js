// The filter form, and the tests that a view's filters make. Each field has its name as a key of the address.
const form = byId("filters");
const fields = [...form.querySelectorAll("input, select")];
const LEADING = [roles.reach, roles.value, roles.base, roles.strength];
const ROUNDING = 1e-9;  // as in the database, a rule exactly on a bound passes

const numbersIn = (text) => (text ? text.split(",").map(Number) : []);
const extraMeasure = (view) => (isMeasure(view.get("measure")) ? view.get("measure") : null);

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

function startFilters() {
  offerItems(form.elements.if, "antecedent");
  offerItems(form.elements.then, "consequent");
  const others = Object.keys(data.measures).filter((name) => !LEADING.includes(name));
  form.elements.measure.append(...others.map((name) => new Option(measureName(name), name)));
  form.oninput = ({ target }) => changeView({ [target.name]: target.value, page: "" });
  form.onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => {
    const keys = [...fields.map((field) => field.name), "area", "pairs", "page"];
    changeView(Object.fromEntries(keys.map((key) => [key, ""])));
  };
}

function fillForm(view) {
  for (const field of fields) {
    const value = view.get(field.name) ?? "";
    if (field.value !== value) field.value = value;  // or else the caret would jump while one types
  }
  const name = extraMeasure(view);
  form.elements.bound.disabled = !name;
  byId("bound-name").textContent = (name === "p_value" ? "At most" : "At least") + (name && isShare(name) ? " (%)" : "");
  const inUse = fields.filter((field) => field.value && byId("more").contains(field)).length;
  byId("more-in-use").textContent = inUse ? `(${inUse} in use)` : "";
}

// A test of whether a rule has one of these items on this side.
function onSide(side, items) {
  const wanted = new Set(items);
  const found = data.itemsets.map((itemset) => itemset.some((item) => wanted.has(item)));
  const places = column(side);
  return (rule) => found[places[rule]];
}

function onEitherSide(items) {
  const left = onSide("antecedent", items);
  const right = onSide("consequent", items);
  return (rule) => left(rule) || right(rule);
}

function bounded(name, typed) {
  const values = column(name);
  const bound = Number(typed) / (isShare(name) ? 100 : 1);
  const slack = Math.abs(bound) * ROUNDING;
  return name === "p_value" ? (rule) => values[rule] <= bound + slack : (rule) => values[rule] >= bound - slack;
}

// A test of whether all of a rule's items are at this level of the taxonomy, or are all groups.
function atLevel(level) {
  const fits = (item) => (level === "groups" ? groupOf(item) : (groupOf(item)?.level ?? 0) === Number(level));
  const hasOther = onEitherSide(Object.keys(data.items).map(Number).filter((item) => !fits(item)));
  return (rule) => !hasOther(rule);
}

function formTests(view) {
  const tests = searchTests(view.get("search") ?? "");
  if (view.get("if")) tests.push(onSide("antecedent", numbersIn(view.get("if"))));
  if (view.get("then")) tests.push(onSide("consequent", numbersIn(view.get("then"))));
  if (view.get("level")) tests.push(atLevel(view.get("level")));
  for (const name of LEADING) if (view.get(name)) tests.push(bounded(name, view.get(name)));
  if (extraMeasure(view) && view.get("bound")) tests.push(bounded(extraMeasure(view), view.get("bound")));
  const maxLength = Number(view.get("length"));
  if (maxLength) tests.push((rule) => conditions(rule).length + outcomes(rule).length <= maxLength);
  return tests;
}

const passing = (rules, tests) => tests.reduce((kept, test) => kept.filter(test), rules);
