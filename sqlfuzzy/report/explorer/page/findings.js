// The short list.
function startFindings() {
  const finding = (rule) => {
    const ranges = [...conditions(rule), ...outcomes(rule)].map((item) => data.items[item].ranges).filter(Boolean);
    const words = element("div", {},
      element("p", { className: "sentence" }, ...sentence(rule)),
      element("p", { className: "quiet" }, ruleLink(rule), " · ", ...ranges.flatMap((text) => [element("bdi", {}, text), " · "]), reach(rule)));
    return element("li", { className: "card", onclick: () => showRule(rule) }, words, bars(rule));
  };
  byId("short-list")?.append(...data.findings.map(ruleNumbered).map(finding));
}
