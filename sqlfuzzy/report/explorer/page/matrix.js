// The matrix of strong conditions and outcomes. A chosen pair narrows the rules, on top of every other filter.
const MATRIX_ROWS = 10;
const MATRIX_COLUMNS = 6;

// The pairs of a condition and an outcome that the address names, as in "3-7,4-7".
function pairsOf(view) {
  const pairs = (view.get("pairs") ?? "").split(",").map((pair) => pair.split("-").map(Number));
  return pairs.filter((pair) => pair.length === 2 && pair.every((item) => item in data.items));
}

const pairsKey = (pairs) => [...new Set(pairs.map((pair) => pair.join("-")))].join();
const pairText = ([left, right]) => `${data.items[left].text} ⇒ ${data.items[right].text}`;
const pairTests = (view) => pairsOf(view).flatMap(([left, right]) => [onSide("antecedent", [left]), onSide("consequent", [right])]);

// How far each rule moves the whole: its leverage, or the like for a mean.
const impacts = remembered(() => {
  if (!data.isMean) return column("leverage");
  const coverages = column(roles.reach);
  return column(roles.strength).map((difference, rule) => Math.abs(difference) * coverages[rule]);
});

// Items by the impact of their best rule. It is shared out among the side's items, or else an item that
// nearly every row has would ride along with every strong rule.
function strongest(rules, side, limit) {
  const places = column(side);
  const impact = impacts();
  const best = new Float64Array(data.itemsets.length).fill(-Infinity);
  for (const rule of rules) best[places[rule]] = Math.max(best[places[rule]], impact[rule]);
  const scores = new Map();
  data.itemsets.forEach((items, place) => {
    if (best[place] === -Infinity) return;
    for (const item of items) scores.set(item, Math.max(scores.get(item) ?? -Infinity, best[place] / items.length ** 2));
  });
  return [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, limit).map(([item]) => item);
}

// For each condition and outcome, the number of rules that have both, and their mean strength.
function countPairs(rules, lefts, rights) {
  const cells = new Map(lefts.map((left) => [left, new Map(rights.map((right) => [right, { count: 0, strength: 0 }]))]));
  const [antecedents, consequents, strengths] = ["antecedent", "consequent", roles.strength].map(column);
  for (const rule of rules) {
    for (const left of data.itemsets[antecedents[rule]]) {
      if (!cells.has(left)) continue;
      for (const right of data.itemsets[consequents[rule]]) {
        const cell = cells.get(left).get(right);
        if (!cell) continue;
        cell.count++;
        cell.strength += (strengths[rule] - cell.strength) / cell.count;
      }
    }
  }
  return cells;
}

function fillMatrix(rules) {
  const lefts = strongest(rules, "antecedent", MATRIX_ROWS);
  const rights = strongest(rules, "consequent", MATRIX_COLUMNS);
  const cells = countPairs(rules, lefts, rights);
  const neutral = data.isMean ? 0 : 1;
  const distance = (cell) => (cell.count ? Math.abs(cell.strength - neutral) : 0);
  const furthest = Math.max(...[...cells.values()].flatMap((row) => [...row.values()].map(distance))) || 1;

  const pairCell = (left, right) => {
    const cell = cells.get(left).get(right);
    if (!cell.count) return element("td", {});
    const strength = valueText(roles.strength, cell.strength);
    const title = `${pairText([left, right])}: ${counted(cell.count, "rule")}, average ${roles.strength} ${strength}`;
    const onclick = () => changeView({ pairs: pairsKey([...pairsOf(currentView()), [left, right]]), page: "" });
    const properties = { className: "shaded", style: `--shade: ${distance(cell) / furthest}`, title, ariaLabel: title, onclick };
    return element("td", {}, element("button", properties, element("b", {}, whole(cell.count)), element("small", {}, strength)));
  };
  const name = (item, scope) => element("th", { scope }, element("div", {}, itemChip(item)));
  const head = element("tr", {}, element("td", {}), ...rights.map((right) => name(right, "col")));
  const rows = lefts.map((left) => element("tr", {}, name(left, "row"), ...rights.map((right) => pairCell(left, right))));
  byId("matrix").classList.toggle("crowded", rights.length > 2);
  byId("matrix").replaceChildren(head, ...rows);
  byId("no-pairs").hidden = rules.length > 0;
}
