// Draws a Vega-Lite spec at the width of its element. The charts' looks are in charts.py, which notebooks share.
const ERRORS_ONLY = 1;  // Vega would warn of every chart that a filter empties
const afterPaint = () => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));

async function draw(node, spec, renderer = "svg") {
  await afterPaint();  // the words around a chart show first
  const autosize = { type: "fit-x", contains: "padding", resize: true };
  const fitted = { ...structuredClone(spec), width: "container", autosize };
  const options = { mode: "vega-lite", actions: false, renderer, logLevel: ERRORS_ONLY };
  return (await window.vegaEmbed(node, fitted, options)).view;
}

// An element that holds a chart, until `eraseCharts` is called on something around it.
function chart(spec) {
  const node = element("div", { className: "chart" });
  node.drawn = draw(node, spec);
  return node;
}

function eraseCharts(container) {
  for (const node of container.querySelectorAll(".chart")) node.drawn.then((view) => view.finalize());
}
