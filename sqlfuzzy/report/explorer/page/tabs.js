// The tabs. A section is built when it is first shown, by the function that `builders` has for its id.
const tabs = [...document.querySelectorAll("[role=tab]")];
const sectionOf = (tab) => byId(tab.getAttribute("aria-controls"));
const builders = new Map();

followers.push((view) => {
  const chosen = tabs.find((tab) => sectionOf(tab).id === view.get("show")) ?? tabs[0];
  if (chosen.ariaSelected === "true") return;
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    sectionOf(tab).hidden = tab !== chosen;
  }
  const { id } = sectionOf(chosen);
  builders.get(id)?.();
  builders.delete(id);
  dispatchEvent(new Event("resize"));  // a hidden chart has no width to fit
});

tabs.forEach((tab, place) => {
  const neighbours = { ArrowLeft: place - 1, ArrowRight: (place + 1) % tabs.length, Home: 0, End: -1 };
  tab.onclick = () => changeView({ show: sectionOf(tab).id });
  tab.onkeydown = (event) => {
    if (!(event.key in neighbours) || event.altKey) return;
    event.preventDefault();
    const next = tabs.at(neighbours[event.key]);
    next.click();
    next.focus();
  };
});
