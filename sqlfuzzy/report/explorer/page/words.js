// Numbers and rules as people read them.
const whole = (number) => Math.round(number).toLocaleString("en");
const amount = (number) => number.toLocaleString("en",
  { minimumFractionDigits: data.decimals, maximumFractionDigits: data.decimals, signDisplay: "negative" });
const signed = (number, write) => (number < 0 ? "−" : "+") + write(Math.abs(number));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

// How to write each style of measure that measures.py names.
const STYLES = {
  share: (share) => `${share >= 0.01 || !share ? (100 * share).toFixed(1) : (100 * share).toPrecision(2)}%`,
  ratio: (ratio) => (ratio >= 1000 ? whole(ratio) : ratio.toFixed(2)),
  count: whole,
  number: (number) => (number >= 1000 ? whole(number) : number.toPrecision(3)),
  amount,
  change: (change) => signed(change, amount),
  chance(chance) {
    if (chance < 1e-30) return "< 1e-30";
    return chance < 0.001 ? chance.toExponential(0) : chance.toPrecision(3);
  },
};

const measureName = (name) => (name === "rule" ? "Rule" : data.about[name].label);
const isShare = (name) => data.about[name].style === "share";
const measureText = (name, rule) => valueText(name, column(name)[rule]);

function valueText(name, value) {
  if (Number.isFinite(value)) return STYLES[data.about[name].style](value);
  return value > 0 ? "∞" : "–";
}

function itemChip(item) {
  const { column, term, bare } = data.items[item];
  const bold = (words) => element("b", {}, isolated(words));
  const chip = element("span", { className: "item" });
  if (bare) chip.append(bold(column));
  else chip.append(isolated(column), " is ", bold(term));
  const group = groupOf(item);
  if (group) {
    chip.classList.add("group");
    chip.title = `A group of level ${group.level}: ${group.holds}`;
  }
  return chip;
}

const chips = (items) => joined(items.map(itemChip), " and ");

const direction = (rule) => (column(roles.strength)[rule] < 0 ? "lower" : "higher");

function sentence(rule) {
  const outcome = element("span", { className: "outcome" });
  if (data.isMean) {
    const name = element("span", { className: "item" }, isolated(data.items[outcomes(rule)[0]].column));
    outcome.append(name, ` is ${direction(rule)} on average`);
  } else {
    outcome.append(...chips(outcomes(rule)));
  }
  return ["If ", ...chips(conditions(rule)), " then ", outcome];
}

function ruleText(rule) {
  const side = (items) => items.map((item) => data.items[item].text).join(" and ");
  return `${side(conditions(rule))} ⇒ ${side(outcomes(rule))}`;
}

// A rule's own figures. Where a term is fuzzy they count rows in part, so they are no plain range's, and it says so.
function ruleFigures(rule) {
  const figure = (name) => `${measureName(name).toLowerCase()} ${measureText(name, rule)}`;
  const met = whole(column("coverage")[rule] * data.total);
  const who = data.weighted ? `${data.units} that weigh ${met}` : `${met} ${data.units}`;
  const figures = [`${who} meet the condition${conditions(rule).length > 1 ? "s" : ""}`];
  figures.push(...[roles.value, roles.base, roles.strength, roles.reach].map(figure));
  if (isMeasure(`holdout_${roles.value}`)) figures.push(figure(`holdout_${roles.value}`));
  if (isMeasure("weight")) figures.push(figure("weight"));
  const isFuzzy = itemsOf(rule).some((item) => data.items[item].meaning);
  return (isFuzzy ? "Counted by degree: " : "") + figures.join(" · ");
}

function ruleLink(rule, prefix = "Rule ") {
  const number = column("rule")[rule];
  const onclick = (event) => {
    event.stopPropagation();
    openRule(rule);
  };
  return element("button", { className: "link", ariaLabel: `Rule ${number}`, onclick }, prefix + number);
}
