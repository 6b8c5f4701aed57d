// One rule, in a sheet over the page.
const sheet = byId("rule");
let sheetCharts = [];

function simplerVersion(rule, dropped) {
  const [rest, right] = [conditions(rule).filter((item) => item !== dropped), outcomes(rule)];
  const confidence = supportOf([...rest, ...right]) / supportOf(rest);
  const gain = Number((100 * (column("confidence")[rule] - confidence)).toFixed(1));
  const simpler = rest.length ? ruleWith(rest, right) : -1;
  const known = Number.isFinite(confidence);
  const absent = element("span", { className: "quiet" }, rest.length ? "not on this page" : "the base rate");
  return element("tr", {},
    element("td", {}, itemChip(dropped)),
    element("td", { className: "number" }, known ? percent(confidence) : "–"),
    element("td", { className: "number" }, known ? `${gain < 0 ? "−" : "+"}${Math.abs(gain).toFixed(1)} points` : "–"),
    element("td", {}, simpler < 0 ? absent : ruleLink(simpler)));
}

function showTerms(rule) {
  const names = [...conditions(rule), ...outcomes(rule)].map((item) => data.items[item].column);
  for (const chart of sheetCharts) chart.then((view) => view.finalize());
  byId("rule-terms").replaceChildren();
  sheetCharts = data.charts.terms.filter((figure) => figure.curves && names.includes(figure.title)).map((figure) => {
    const node = element("div", { className: "chart" });
    byId("rule-terms").append(element("h3", {}, "The terms of ", element("bdi", {}, figure.title)), node);
    return draw(node, figure.spec);
  });
}

function showRule(rule) {
  const number = column("rule")[rule];
  byId("rule-name").textContent = `Rule ${number}`;
  byId("rule-sentence").replaceChildren(...sentence(rule));
  byId("rule-bars").replaceChildren(bars(rule));
  byId("rule-reach").textContent = reach(rule);
  byId("rule-plain").hidden = !hasRanges(rule);
  byId("rule-ranges").replaceChildren(...sentence(rule, rangeChip));
  byId("rule-simpler").tBodies[0].replaceChildren(...conditions(rule).map((item) => simplerVersion(rule, item)));
  byId("rule-measures").replaceChildren(...Object.keys(data.measures).map((name) =>
    element("div", {}, element("dt", {}, measureName(name)), element("dd", {}, measureText(name, rule)))));
  byId("rule-select").textContent = ruleSelect(rule);
  byId("copied").textContent = "";
  if (!sheet.open) sheet.showModal();
  byId("close").focus();
  showTerms(rule);
  history.replaceState(null, "", `#rule=${number}`);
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
byId("close").onclick = () => sheet.close();
sheet.onmousedown = (event) => event.target === sheet && event.offsetX < 0 && sheet.close();
