// The small pictures of a finding's evidence, which evidence.py counts.
const cellSize = (cell) => `${whole(cell.rows)} ${data.units}`;

function alongPicture({ spec, column, term, tails }) {
  const key = (className, ...words) => element("span", {}, element("i", { className: `swatch ${className}` }), ...words);
  const keys = [key("bar", "by ", isolated(column)), key("curve", isolated(term)), key("dashes", `all ${data.units}`)];
  return [chart(spec), element("p", { className: "key" }, ...keys, ...tails.map((tail) => element("span", {}, tail)))];
}

function barsPicture({ bars }) {
  const values = bars.map((bar) => bar.value);
  const low = Math.min(0, ...values);
  const width = Math.max(0, ...values) - low || 1;
  const row = (bar) => {
    const style = `margin-left: ${(100 * (Math.min(bar.value, 0) - low)) / width}%; width: ${(100 * Math.abs(bar.value)) / width}%`;
    return element("tr", { className: bar.chosen ? "chosen" : "", title: cellSize(bar) },
      element("th", { scope: "row" }, isolated(bar.name)),
      element("td", {}, element("div", { className: "track" }, element("i", { style }))),
      element("td", { className: "number" }, bar.text));
  };
  return [element("table", { className: "bars" }, ...bars.map(row))];
}

function gridPicture({ conditions: [down, across], rows }) {
  const values = rows.flat().filter((cell) => cell.rows).map((cell) => cell.value);
  const low = Math.min(...values);
  const range = Math.max(...values) - low || 1;
  const gridCell = (cell) => {
    if (!cell.rows) return element("td", {}, element("small", {}, `under ${data.minRows} ${data.units}`));
    const properties = { className: cell.chosen ? "shaded chosen" : "shaded", style: `--shade: ${(cell.value - low) / range}` };
    return element("td", properties, element("b", {}, cell.text), element("small", {}, cellSize(cell)));
  };
  const heading = (scope, text) => element("th", { scope }, isolated(text));
  return [element("table", { className: "grid" },
    element("tr", {}, element("td", {}), heading("col", across), heading("col", "otherwise")),
    element("tr", {}, heading("row", down), ...rows[0].map(gridCell)),
    element("tr", {}, heading("row", "otherwise"), ...rows[1].map(gridCell)))];
}

const PICTURES = { along: alongPicture, bars: barsPicture, grid: gridPicture };

function evidencePicture(picture) {
  const caption = element("figcaption", {}, isolated(picture.title));
  return element("figure", { className: "evidence" }, caption, ...PICTURES[picture.kind](picture));
}
