// All rules: the form narrows the plot, and the area chosen in the plot narrows the matrix and the table.
async function startRules() {
  const all = Int32Array.from(column("rule").keys());
  let [filtered, area, plot, matrix, timer] = [all, {}];

  const inArea = () => passing(filtered, Object.entries(area).map(([name, ends]) => {
    const [values, low, high] = [column(name), Math.min(...ends), Math.max(...ends)];
    return (rule) => values[rule] >= low && values[rule] <= high;
  }));

  // The table answers at once. The charts wait for a pause, so that typing never lags.
  function refresh({ replot }) {
    if (replot) {
      labelBound();
      filtered = passing(all, filterTests());
    }
    const chosen = inArea();
    fillTable(chosen);
    clearTimeout(timer);
    timer = setTimeout(() => redraw(chosen), 150);
  }

  let plotted;
  function redraw(chosen) {
    if (!matrix) return;
    if (plotted !== filtered) plot.data("rules", points((plotted = filtered))).runAsync();
    matrix.data("pairs", pairs(chosen)).resize().runAsync();
  }

  async function drawPlot() {
    const view = await draw(byId("plot"), data.charts.plot, "canvas");
    view.addSignalListener("area", (_, chosen) => {
      area = chosen;
      refresh({ replot: false });
    });
    view.addEventListener("click", (_, mark) => mark?.datum?.place >= 0 && showRule(mark.datum.place));
    plot?.finalize();
    [plot, plotted] = [view, undefined];
  }

  offerChoices();
  startTable();
  const form = byId("filters");
  form.oninput = () => refresh({ replot: true });
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = () => setTimeout(async () => {
    if (Object.keys(area).length) await drawPlot();
    area = {};
    refresh({ replot: true });
  });
  refresh({ replot: true });

  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  await drawPlot();
  matrix = await draw(byId("matrix"), data.charts.matrix);
  matrix.addEventListener("click", (_, mark) => {
    if (!mark?.datum?.rules) return;
    [fields.left.value, fields.right.value] = [mark.datum.left, mark.datum.right];
    refresh({ replot: true });
  });
  redraw(inArea());
}
