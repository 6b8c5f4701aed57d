// The plot of the rules, and the area that a reader drags on it. An area is [left, right, bottom, top].
const MAX_POINTS = 1500;
const MIN_DRAG = 6;  // pixels; a shorter move is a click
const AREA_DIGITS = 4;
let plotView;

function areaOf(view) {
  const area = numbersIn(view.get("area"));
  return area.length === 4 && area.every(Number.isFinite) ? area : null;
}

function areaTests(view) {
  if (!areaOf(view)) return [];
  const [left, right, bottom, top] = areaOf(view);
  const [xs, ys] = [roles.reach, roles.value].map(column);
  return [(rule) => xs[rule] >= left && xs[rule] <= right && ys[rule] >= bottom && ys[rule] <= top];
}

function areaText([left, right, bottom, top]) {
  const range = (name, low, high) => `${name} ${valueText(name, low)} to ${valueText(name, high)}`;
  return `${range(roles.reach, left, right)}, ${range(roles.value, bottom, top)}`;
}

// Where there are too many to draw, one rule for each cell of a grid, so that the cloud keeps its outline.
function thinned(rules) {
  const [xs, ys] = [roles.reach, roles.value].map(column);
  const { x, y } = data.charts.plot.encoding;
  const [x0, x1] = x.scale.domain.map(Math.log);
  const [y0, y1] = y.scale.domain;
  for (let cells = 160; rules.length > MAX_POINTS; cells = Math.floor(cells * 0.8)) {
    const taken = new Uint8Array((cells + 1) ** 2);
    rules = rules.filter((rule) => {
      const across = Math.round((cells * (Math.log(xs[rule]) - x0)) / (x1 - x0));
      const cell = across * (cells + 1) + Math.round((cells * (ys[rule] - y0)) / (y1 - y0));
      const isFirst = !taken[cell];
      taken[cell] = 1;
      return isFirst;
    });
  }
  return rules;
}

async function fillPlot(rules) {
  const drawn = thinned(rules);
  byId("thinned").textContent = drawn.length < rules.length ? "Of rules that lie close together, the best is drawn." : "";
  const point = (place) => {
    const measures = Object.fromEntries(["rule", ...LEADING].map((name) => [name, column(name)[place]]));
    return { place, sentence: ruleText(place), ...measures };
  };
  await plotView.data("rules", Array.from(drawn, point).reverse()).runAsync();
  outline(areaOf(currentView()));
}

// The pixel at which the axes start, within the plot's element.
function plotOrigin() {
  const [x, y] = plotView.origin();
  const { left, top } = plotView.padding();
  return { x: x + left, y: y + top };
}

function outline(area) {
  byId("area").hidden = !area;
  if (!area) return;
  const origin = plotOrigin();
  const within = (pixel, size) => Math.min(Math.max(pixel, 0), size);
  const [left, right] = area.slice(0, 2).map((x) => within(plotView.scale("x")(x), plotView.width()));
  const [bottom, top] = area.slice(2).map((y) => within(plotView.scale("y")(y), plotView.height()));
  const box = { left: origin.x + left, top: origin.y + top, width: right - left, height: bottom - top };
  for (const [name, pixels] of Object.entries(box)) byId("area").style[name] = `${pixels}px`;
}

// The area between two pointer events.
function areaBetween(...events) {
  const box = byId("plot").getBoundingClientRect();
  const origin = plotOrigin();
  const ends = (scale, pixelOf) => events.map((event) => plotView.scale(scale).invert(pixelOf(event))).sort((a, b) => a - b);
  const xs = ends("x", (event) => event.clientX - box.left - origin.x);
  const ys = ends("y", (event) => event.clientY - box.top - origin.y);
  // A mean may vary only in its later digits, so it is rounded by the height of the area.
  const decimals = Math.min(Math.max(AREA_DIGITS - Math.ceil(Math.log10(ys[1] - ys[0] || 1)), 0), 100);
  return [...xs.map((x) => x.toPrecision(AREA_DIGITS)), ...ys.map((y) => y.toFixed(decimals))].map(Number);
}

// Pointer events serve a finger as well as a mouse, which Vega's own selection does not.
function followDrags(node) {
  let start = null;
  let dragging = false;
  node.onpointerdown = (event) => {
    start = event.button === 0 ? event : null;
    dragging = false;
  };
  node.onpointermove = (event) => {
    if (!start || !event.buttons) return;
    dragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) >= MIN_DRAG;
    if (!dragging) return;
    node.setPointerCapture(event.pointerId);
    outline(areaBetween(start, event));
  };
  node.onpointerup = (event) => {
    if (start && dragging) changeView({ area: areaBetween(start, event).join(), page: "" });
    start = null;
  };
}

async function startPlot() {
  plotView = await draw(byId("plot"), data.charts.plot, "canvas");
  plotView.addEventListener("click", (_, mark) => mark?.datum?.place >= 0 && openRule(mark.datum.place));
  plotView.addResizeListener(() => requestAnimationFrame(() => outline(areaOf(currentView()))));
  followDrags(byId("plot"));
}
