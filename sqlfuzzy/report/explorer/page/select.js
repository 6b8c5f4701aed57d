// A rule's SELECT: the skeleton for sides of its sizes, with each mark filled from one of its items.
function ruleSelect(rule) {
  const [left, right] = [conditions(rule), outcomes(rule)];
  const items = [...left, ...right];
  return data.selects[[left.length, right.length]].replace(/\0(\d+),(\d+)\0/g, (_, n, part) => data.items[items[n]].sql[part]);
}
