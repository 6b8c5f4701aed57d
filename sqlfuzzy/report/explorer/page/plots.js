// Feeds the plot and the matrix. Their looks are in charts.py, which notebooks share.
const MOST_POINTS = 1500;
const ERRORS_ONLY = 1;  // Vega would warn of every chart that a filter empties

async function draw(node, spec, renderer = "svg") {
  const fitted = { ...structuredClone(spec), width: "container", autosize: { type: "fit-x", contains: "padding", resize: true } };
  return (await window.vegaEmbed(node, fitted, { mode: "vega-lite", actions: false, renderer, logLevel: ERRORS_ONLY })).view;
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

// Items by the leverage of their best rule. It is shared out among the side's items, or else an item that
// nearly every row has would ride along with every strong rule.
function strongest(rules, side, most) {
  const [places, leverage, scores] = [column(side), column("leverage"), new Map()];
  const best = new Float32Array(data.itemsets.length).fill(-1);
  for (const rule of rules) best[places[rule]] = Math.max(best[places[rule]], leverage[rule]);
  data.itemsets.forEach((items, place) => {
    if (best[place] === -1) return;
    for (const item of items) scores.set(item, Math.max(scores.get(item) ?? -1, best[place] / items.length ** 2));
  });
  return [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, most).map(([item]) => item);
}

function pairs(rules) {
  const [rows, columns] = [strongest(rules, "antecedent", 12), strongest(rules, "consequent", 10)];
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
        cell.lift += (lift[rule] - cell.lift) / cell.rules;
      }
    }
  }
  return cells.flat().filter((cell) => cell.rules);
}
