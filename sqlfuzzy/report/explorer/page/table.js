// The table of rules, sorted and a page at a time.
const PAGE = 25;
const table = { rules: [], start: 0, sort: "lift", descending: true };
const shownMeasures = () => [...MAIN_MEASURES, fields.measure.value].filter(Boolean);

// All rules by a column, with undefined values last. A key is the column's name after + or -.
const ordered = remembered((key) => {
  const sign = key[0] === "-" ? -1 : 1;
  const values = column(key.slice(1));
  const keys = Float64Array.from(values, (value) => (Number.isNaN(value) ? Infinity : sign * value));
  return Int32Array.from(values.keys()).sort((a, b) => keys[a] - keys[b] || a - b);
});

function sortBy(name) {
  table.descending = table.sort === name ? !table.descending : !["rule", "p_value"].includes(name);
  table.sort = name;
  fillTable(table.rules);
  byId(`sort-${name}`).focus();
}

function heading(name) {
  const button = element("button", { id: `sort-${name}`, onclick: () => sortBy(name) }, measureName(name));
  const ariaSort = table.sort !== name ? null : table.descending ? "descending" : "ascending";
  return element("th", { className: "number", scope: "col", ariaSort }, button);
}

function fillTable(rules) {
  if (!["rule", ...shownMeasures()].includes(table.sort)) Object.assign(table, { sort: "lift", descending: true });
  const kept = new Uint8Array(ruleCount);
  for (const rule of rules) kept[rule] = 1;
  table.rules = ordered((table.descending ? "-" : "+") + table.sort).filter((rule) => kept[rule]);
  const words = element("th", { className: "sentence", scope: "col" }, "In words");
  byId("table").tHead.rows[0].replaceChildren(heading("rule"), words, ...shownMeasures().map(heading));
  const all = `${whole(ruleCount)} rule${ruleCount === 1 ? "" : "s"}`;
  byId("matches").textContent = rules.length < ruleCount ? `${whole(rules.length)} of ${all}` : all;
  turnTo(0);
}

function turnTo(start) {
  const row = (rule) => element("tr", { onclick: () => showRule(rule) },
    element("td", { className: "number" }, ruleLink(rule, "")),
    element("td", { className: "sentence" }, ...sentence(rule)),
    ...shownMeasures().map((name) => element("td", { className: "number" }, measureText(name, rule))));
  const end = Math.min(start + PAGE, table.rules.length);
  table.start = start;
  byId("table").tBodies[0].replaceChildren(...Array.from(table.rules.slice(start, end), row));
  byId("place").textContent = end ? `${whole(start + 1)}–${whole(end)}` : "";
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === table.rules.length;
}

function startTable() {
  byId("previous").onclick = () => turnTo(table.start - PAGE);
  byId("next").onclick = () => turnTo(table.start + PAGE);
}
