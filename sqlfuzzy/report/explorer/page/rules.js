// All rules: the form and the matrix's pairs narrow the plot, and the plot's area narrows the matrix and the table.
const CHART_DELAY = 150;  // milliseconds; the table answers at once, but charts wait for a pause in the typing
const NARROW = matchMedia("(max-width: 64rem)");

// A button for each choice made in a chart, which takes it back.
function fillChoices(view) {
  const choice = (text, changes) => {
    const onclick = () => changeView({ ...changes, page: "" });
    return element("button", { className: "choice", ariaLabel: `Remove ${text}`, onclick }, isolated(text));
  };
  const pairs = pairsOf(view);
  const choices = pairs.map((pair) => choice(pairText(pair), { pairs: pairsKey(pairs.filter((other) => other !== pair)) }));
  if (areaOf(view)) choices.push(choice(areaText(areaOf(view)), { area: "" }));
  byId("choices").replaceChildren(...choices);
}

builders.set("rules", () => {
  const all = Int32Array.from(column("rule").keys());
  const plotStarted = startPlot();
  let followed;
  let listed;
  let timer;

  function follow(view) {
    const ownKeys = new URLSearchParams(view);
    ownKeys.delete("show");
    ownKeys.delete("rule");
    if (String(ownKeys) === followed) return;
    followed = String(ownKeys);

    const tests = [...formTests(view), ...pairTests(view)];
    const plotted = passing(all, tests);
    const chosen = passing(plotted, areaTests(view));
    listed = inOrder(chosen, view);
    fillForm(view);
    fillChoices(view);
    fillTable(listed, view);
    byId("exported").textContent = "";
    clearTimeout(timer);
    timer = setTimeout(() => {
      fillMatrix(chosen);
      plotStarted.then(() => fillPlot(plotted));
    }, CHART_DELAY);
  }

  startFilters();
  byId("download").onclick = () => downloadRules(listed);
  byId("copy-rules").onclick = () => copyRules(listed);
  // Where the charts would push the rules out of sight, they start folded.
  byId("charts").open = !NARROW.matches;
  byId("charts").ontoggle = () => dispatchEvent(new Event("resize"));
  NARROW.onchange = () => {
    if (!NARROW.matches) byId("charts").open = true;
  };
  followers.push(follow);
});
