// The sections. Each is built when it is first shown, and the address names the section or the rule in view.
const tabs = [...document.querySelectorAll("[role=tab]")];
const sectionOf = (tab) => byId(tab.getAttribute("aria-controls"));
const shownTab = () => tabs.find((tab) => tab.ariaSelected === "true");
const unstarted = { findings: startFindings, rules: startRules, terms: startTerms };

function startTerms() {
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      draw(target, data.charts.terms[target.dataset.figure].spec);
    }
  }, { rootMargin: "600px" });
  for (const node of document.querySelectorAll("[data-figure]")) observer.observe(node);
}

function showTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    sectionOf(tab).hidden = tab !== chosen;
  }
  const { id } = sectionOf(chosen);
  unstarted[id]?.();
  delete unstarted[id];
  dispatchEvent(new Event("resize"));  // a hidden chart has no width to fit
  history.replaceState(null, "", `#show=${id}`);
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const rule = ruleNumbered(Number(asked.get("rule")));
  showTab(tabs.find((tab) => sectionOf(tab).id === asked.get("show")) ?? shownTab() ?? tabs[0]);
  if (rule >= 0) showRule(rule);
}

tabs.forEach((tab, place) => {
  tab.onclick = () => showTab(tab);
  tab.onkeydown = (event) => {
    const next = tabs.at({ ArrowLeft: place - 1, ArrowRight: (place + 1) % tabs.length, Home: 0, End: -1 }[event.key] ?? place);
    if (next === tab) return;
    event.preventDefault();
    showTab(next);
    next.focus();
  };
});
sheet.onclose = () => sheet.open || history.replaceState(null, "", `#show=${sectionOf(shownTab()).id}`);
addEventListener("hashchange", followAddress);
followAddress();
