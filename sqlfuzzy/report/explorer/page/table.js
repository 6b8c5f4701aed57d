// The table of rules, sorted and a page at a time. An order is a column's name, after "-" if it descends.
const RULES_PER_PAGE = 25;
const LOW_FIRST = ["rule", "p_value"];
const DEFAULT_ORDER = `-${roles.strength}`;
const sortedName = (order) => order.replace(/^-/, "");
const shownMeasures = (view) => [...new Set([...LEADING, extraMeasure(view)])].filter(Boolean);

function orderOf(view) {
  const order = view.get("sort") ?? "";
  return ["rule", ...shownMeasures(view)].includes(sortedName(order)) ? order : DEFAULT_ORDER;
}

// All rules in an order, with undefined values last. Values that differ only by rounding tie, and go by number.
const ordered = remembered((order) => {
  const sign = order.startsWith("-") ? -1 : 1;
  const values = column(sortedName(order));
  const keys = Float64Array.from(values).map((value) => (Number.isNaN(value) ? Infinity : sign * Math.fround(value)));
  return Int32Array.from(values.keys()).sort((a, b) => keys[a] - keys[b] || a - b);
});

function inOrder(rules, view) {
  const kept = new Uint8Array(ruleCount);
  for (const rule of rules) kept[rule] = 1;
  return ordered(orderOf(view)).filter((rule) => kept[rule]);
}

function heading(name, order) {
  const isSorted = sortedName(order) === name;
  const descends = order.startsWith("-");
  const willDescend = isSorted ? !descends : !LOW_FIRST.includes(name);
  const onclick = () => {
    changeView({ sort: willDescend ? `-${name}` : name, page: "" });
    byId(`sort-${name}`).focus();
  };
  const button = element("button", { id: `sort-${name}`, title: data.about[name]?.meaning ?? "", onclick }, measureName(name));
  const cell = element("th", { className: "number", scope: "col" }, button);
  if (isSorted) cell.ariaSort = descends ? "descending" : "ascending";
  return cell;
}

function fillTable(rules, view) {
  const measures = shownMeasures(view);
  const order = orderOf(view);
  const words = element("th", { className: "sentence", scope: "col" }, "In words");
  byId("table").tHead.rows[0].replaceChildren(heading("rule", order), words, ...measures.map((name) => heading(name, order)));

  const lastPage = Math.max(Math.ceil(rules.length / RULES_PER_PAGE), 1);
  const page = Math.min(Math.max(parseInt(view.get("page")) || 1, 1), lastPage);
  const start = (page - 1) * RULES_PER_PAGE;
  const shown = rules.slice(start, start + RULES_PER_PAGE);
  const row = (rule) => element("tr", { onclick: () => openRule(rule) },
    element("td", { className: "number" }, ruleLink(rule, "")),
    element("td", { className: "sentence" }, ...sentence(rule)),
    ...measures.map((name) => element("td", { className: "number" }, measureText(name, rule))));
  byId("table").tBodies[0].replaceChildren(...Array.from(shown, row));

  const all = counted(ruleCount, "rule");
  byId("matches").textContent = rules.length < ruleCount ? `${whole(rules.length)} of ${all}` : all;
  fillPagers(page, lastPage, `${whole(start + 1)}–${whole(start + shown.length)}`);
}

function fillPagers(page, lastPage, place) {
  const turnTo = (next) => {
    changeView({ page: next });
    byId("matches").scrollIntoView({ block: "nearest" });
  };
  for (const pager of document.querySelectorAll(".pager")) {
    const [previous, label, next] = pager.children;
    pager.hidden = lastPage === 1;
    label.textContent = place;
    Object.assign(previous, { disabled: page === 1, onclick: () => turnTo(page - 1) });
    Object.assign(next, { disabled: page === lastPage, onclick: () => turnTo(page + 1) });
  }
}
