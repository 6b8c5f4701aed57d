// Numbers and rules as people read them. Text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const whole = (number) => Math.round(number).toLocaleString("en");
const percent = (share) => `${share >= 0.01 || !share ? (100 * share).toFixed(1) : (100 * share).toPrecision(2)}%`;
const isShare = (name) => /(support|confidence|coverage|base_rate)$/.test(name);
const measureName = (name) => name[0].toUpperCase() + name.slice(1).replace("_value", "-value").replaceAll("_", " ");

function measureText(name, rule) {
  const value = column(name)[rule];
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "–";
  if (isShare(name)) return percent(value);
  if (name === "p_value" && value < 0.001) return value < 1e-30 ? "< 1e-30" : value.toExponential(0);
  if (name === "count" || value >= 1000) return whole(value);
  return name.endsWith("lift") ? value.toFixed(2) : value.toPrecision(3);
}

function itemChip(number) {
  const { column, term, text } = data.items[number];
  const name = element("bdi", {}, column);
  const parts = text === column ? [element("b", {}, name)] : [name, " is ", element("b", {}, element("bdi", {}, term))];
  return element("span", { className: "item" }, ...parts);
}

function rangeChip(number) {
  const { ranges } = data.items[number];
  return ranges ? element("bdi", { className: "item" }, ranges) : itemChip(number);
}

function sentence(rule, chip = itemChip) {
  const side = (items) => items.flatMap((item, place) => (place ? [" and ", chip(item)] : [chip(item)]));
  return ["If ", ...side(conditions(rule)), " then ", element("span", { className: "outcome" }, ...side(outcomes(rule)))];
}

function ruleText(rule) {
  const side = (items) => items.map((item) => data.items[item].text).join(" and ");
  return `${side(conditions(rule))} ⇒ ${side(outcomes(rule))}`;
}

const hasRanges = (rule) => [...conditions(rule), ...outcomes(rule)].some((item) => data.items[item].ranges);

function bars(rule) {
  const bar = (name, className) => [
    element("span", { className: "quiet" }, measureName(name).toLowerCase()),
    element("div", { className: "track" }, element("i", { className, style: `width: ${100 * column(name)[rule]}%` })),
    element(name === "confidence" ? "strong" : "span", { className: "number" }, measureText(name, rule)),
  ];
  return element("div", { className: "bars" }, ...bar("confidence", "confidence"), ...bar("base_rate", "base"));
}

function reach(rule) {
  const text = (name) => measureText(name, rule);
  const parts = [`${text("lift")}× the base rate`, `support ${text("support")} (${text("count")} ${data.counted})`];
  if ("holdout_confidence" in data.measures) parts.push(`held-out confidence ${text("holdout_confidence")}`);
  return parts.join(" · ");
}

function ruleLink(rule, prefix = "Rule ") {
  const number = column("rule")[rule];
  const onclick = (event) => {
    event.stopPropagation();
    showRule(rule);
  };
  return element("button", { className: "link", ariaLabel: `Rule ${number}`, onclick }, prefix + number);
}
