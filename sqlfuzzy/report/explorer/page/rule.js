// One rule, in a panel over the page. The panel has an entry of its own in the history, so that Back closes it.
const panel = byId("rule");
const PANEL_ENTRY = "panel";
let ruleInPanel = -1;

function openRule(rule) {
  changeView({ rule: column("rule")[rule] });
}

followers.push((view) => {
  const rule = ruleNumbered(Number(view.get("rule")));
  if (rule >= 0 && history.state !== PANEL_ENTRY) {
    const withRule = location.hash;
    history.replaceState(null, "", addressWith({ rule: "" }));
    history.pushState(PANEL_ENTRY, "", withRule);
  }
  if (rule === ruleInPanel) return;
  ruleInPanel = rule;
  if (rule >= 0) fillPanel(rule);
  else panel.close();
});

// The outcome under a rule's other conditions, or NaN if the page lacks what that needs.
function valueWithout(rule, rest, simpler) {
  if (!rest.length) return column(roles.base)[rule];
  if (simpler >= 0) return column(roles.value)[simpler];
  return supportOf([...rest, ...outcomes(rule)]) / supportOf(rest);
}

function simplerVersion(rule, dropped) {
  const rest = conditions(rule).filter((item) => item !== dropped);
  const simpler = rest.length ? ruleWith(rest, outcomes(rule)) : -1;
  const value = valueWithout(rule, rest, simpler);
  const gain = column(roles.value)[rule] - value;
  const gainText = signed(gain, data.isMean ? amount : (share) => `${(100 * share).toFixed(1)} points`);
  const absent = rest.length ? "not on this page" : `the ${measureName(roles.base).toLowerCase()}`;
  return element("tr", {},
    element("td", {}, itemChip(dropped)),
    element("td", { className: "number" }, valueText(roles.value, value)),
    element("td", { className: "number" }, Number.isFinite(gain) ? gainText : "–"),
    element("td", {}, simpler < 0 ? element("span", { className: "quiet" }, absent) : ruleLink(simpler)));
}

// What a fuzzy term or a group means. Other items speak for themselves.
function itemMeaning(item) {
  const { meaning, ranges } = data.items[item];
  const parts = [];
  if (groupOf(item)) parts.push(`a group that holds ${groupOf(item).holds}`);
  if (meaning) parts.push(meaning);
  if (ranges) parts.push(`as a plain range, ${ranges}`);
  return parts.length ? [element("li", {}, itemChip(item), " ", ...joined(parts.map(isolated), "; "))] : [];
}

function termFigures(rule) {
  const names = itemsOf(rule).map((item) => data.items[item].column);
  const figures = data.charts.terms.filter((figure) => names.includes(figure.column));
  return figures.flatMap(({ title, spec, lines }) => [
    element("h3", {}, isolated(title)),
    chart(spec),
    element("ul", { className: "lines quiet" }, ...lines.map((line) => element("li", {}, isolated(line)))),
  ]);
}

function measureRow(name, rule) {
  return element("tr", {},
    element("th", { scope: "row" }, measureName(name)),
    element("td", { className: "number" }, measureText(name, rule)),
    element("td", { className: "quiet" }, data.about[name].meaning));
}

function fillPanel(rule) {
  const evidence = evidenceFor(rule);
  const meanings = itemsOf(rule).flatMap(itemMeaning);
  eraseCharts(panel);
  byId("rule-name").textContent = `Rule ${column("rule")[rule]}`;
  byId("rule-sentence").replaceChildren(...sentence(rule));
  byId("rule-evidence").replaceChildren(...statements(rule), evidence ? evidencePicture(evidence.picture) : "");
  byId("rule-words").hidden = !meanings.length;
  byId("rule-meanings").replaceChildren(...meanings);
  byId("rule-simpler").tBodies[0].replaceChildren(...conditions(rule).map((item) => simplerVersion(rule, item)));
  byId("rule-measures").replaceChildren(...Object.keys(data.measures).map((name) => measureRow(name, rule)));
  byId("rule-terms").replaceChildren(...termFigures(rule));
  byId("rule-select").textContent = ruleSelect(rule);
  byId("copied").textContent = "";
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
  byId("close").focus();
}

async function copySelect() {
  const select = byId("rule-select");
  getSelection().selectAllChildren(select);
  try {
    await navigator.clipboard.writeText(select.textContent);
    byId("copied").textContent = "Copied.";
  } catch {
    byId("copied").textContent = "Selected. Press Ctrl+C or ⌘C.";
  }
}

byId("copy").onclick = copySelect;
byId("close").onclick = () => panel.close();
panel.onmousedown = (event) => event.target === panel && event.offsetX < 0 && panel.close();
panel.onclose = () => {
  if (!panel.open && history.state === PANEL_ENTRY) history.back();
};
