// Feeds the plot and the matrix. Their looks are in charts.py, which notebooks share.
const MOST_POINTS = 1500;

async function draw(node, spec, renderer = "svg") {
  const fitted = { ...structuredClone(spec), width: "container", autosize: { type: "fit-x", contains: "padding", resize: true } };
  return (await window.vegaEmbed(node, fitted, { actions: false, renderer })).view;
}

// Where there are too many to draw, one rule for each cell of a grid, so that the cloud keeps its outline.
function thinned(rules) {
  if (rules.length <= MOST_POINTS) return rules;
  const [support, confidence] = [column("support"), column("confidence")];
  const { x, y } = data.charts.plot.encoding;
  const [[x0, x1], [y0, y1]] = [x.scale.domain.map(Math.log), y.scale.domain];
  for (let cells = 160; ; cells = Math.floor(cells * 0.8)) {
    const taken = new Uint8Array((cells + 1) ** 2);
    rules = rules.filter((rule) => {
      const across = Math.round((cells * (Math.log(support[rule]) - x0)) / (x1 - x0));
      const cell = across * (cells + 1) + Math.round((cells * (confidence[rule] - y0)) / (y1 - y0));
      return !taken[cell] && (taken[cell] = 1);
    });
    if (rules.length <= MOST_POINTS) return rules;
  }
}

function points(rules) {
  const drawn = thinned(rules);
  byId("thinned").textContent = drawn.length < rules.length ? "Of rules that lie close together, the best is drawn." : "";
  const [rule, support, confidence, lift] = ["rule", "support", "confidence", "lift"].map(column);
  return Array.from(drawn, (place) => ({
    place, rule: rule[place], support: support[place], confidence: confidence[place], lift: lift[place], sentence: ruleText(place),
  })).reverse();
}

// The items in the most rules, each with its rank.
function commonest(rules, side, most) {
  const [places, uses, counts] = [column(side), new Int32Array(data.itemsets.length), new Map()];
  for (const rule of rules) uses[places[rule]]++;
  uses.forEach((count, place) => {
    if (count) for (const item of data.itemsets[place]) counts.set(item, (counts.get(item) ?? 0) + count);
  });
  return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, most).map(([item]) => item);
}

function pairs(rules) {
  const [rows, columns] = [commonest(rules, "antecedent", 12), commonest(rules, "consequent", 10)];
  const cells = rows.map((left, row) => columns.map((right, column) => (
    { left, right, row, column, condition: data.items[left].text, outcome: data.items[right].text, rules: 0, lift: 0 })));
  const [rowOf, columnOf] = [rows, columns].map((items) => new Map(items.map((item, rank) => [item, rank])));
  const [left, right, lift] = ["antecedent", "consequent", "lift"].map(column);
  for (const rule of rules) {
    for (const x of data.itemsets[left[rule]]) {
      const row = cells[rowOf.get(x)];
      if (!row) continue;
      for (const y of data.itemsets[right[rule]]) {
        const cell = row[columnOf.get(y)];
        if (!cell) continue;
        cell.rules++;
        cell.lift = Math.max(cell.lift, lift[rule]);
      }
    }
  }
  return cells.flat().filter((cell) => cell.rules);
}
