// The short list, grouped by what each finding concludes.
const evidenceFor = (rule) => data.evidence[column("rule")[rule]];

// What is said of a rule, on its card and in its panel.
function statements(rule) {
  const plain = evidenceFor(rule)?.sentence;
  const caution = data.cautions[column("rule")[rule]];
  const parts = [];
  if (plain) parts.push(element("p", { className: "plain" }, plain));
  if (caution) parts.push(element("p", { className: "notice caution" }, element("b", {}, "Take care. "), caution));
  return [...parts, element("p", { className: "figures quiet" }, ruleFigures(rule))];
}

function findingCard(rule) {
  const words = element("div", {}, element("p", { className: "sentence" }, ...sentence(rule)), ...statements(rule));
  words.querySelector(".figures").prepend(ruleLink(rule), " · ");
  const card = element("li", { className: "card" }, words);
  if (evidenceFor(rule)) card.append(evidencePicture(evidenceFor(rule).picture));
  // A reader who selects a sentence to copy it does not want the panel.
  card.onclick = () => getSelection().isCollapsed && openRule(rule);
  return card;
}

function conclusion(rule) {
  if (!data.isMean) return outcomes(rule).map((item) => data.items[item].text).join(" and ");
  return `${direction(rule)} ${data.items[outcomes(rule)[0]].column}`;
}

builders.set("findings", () => {
  if (!data.findings.length) return;
  for (const [name, rules] of Map.groupBy(data.findings.map(ruleNumbered), conclusion)) {
    const heading = element("h2", {}, "What goes with “", isolated(name), "”");
    byId("short-list").append(heading, element("ol", {}, ...rules.map(findingCard)));
  }
  byId("print").onclick = () => print();
});
