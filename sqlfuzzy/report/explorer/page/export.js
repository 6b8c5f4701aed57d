// Takes rules out of the page, in the columns of `rules --format csv` and with every digit.
const BYTE_ORDER_MARK = "\uFEFF";  // by which Excel knows UTF-8

// A side as a quoted cell. An apostrophe keeps a spreadsheet from running it as a formula.
const sideCell = remembered((place) => {
  const text = data.itemsets[place].map((item) => data.items[item].cell).join(" and ");
  const inert = /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
});

function delimited(rules, separator) {
  const names = Object.keys(data.measures);
  const measures = names.map(column);
  const [numbers, left, right] = ["rule", "antecedent", "consequent"].map(column);
  const lines = [["rule", "antecedent", "consequent", ...names].join(separator)];
  for (const rule of rules) {
    const values = measures.map((measure) => (Number.isFinite(measure[rule]) ? measure[rule] : ""));
    lines.push([numbers[rule], sideCell(left[rule]), sideCell(right[rule]), ...values].join(separator));
  }
  return `${lines.join("\n")}\n`;
}

function downloadRules(rules) {
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, delimited(rules, ",")], { type: "text/csv" }));
  element("a", { href, download: `${data.name}_rules.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A spreadsheet splits what is pasted at tabs.
async function copyRules(rules) {
  try {
    await navigator.clipboard.writeText(delimited(rules, "\t"));
    byId("exported").textContent = `Copied ${counted(rules.length, "rule")}.`;
  } catch {
    byId("exported").textContent = "The browser does not allow copying here. Download them instead.";
  }
}
