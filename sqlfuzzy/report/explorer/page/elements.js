// What every page needs: its data, and a way to make elements. Text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Users' text, kept from reordering the words around it if it runs from right to left. It may wrap after a "_".
function isolated(text) {
  const pieces = text.split(/(?<=_)/);
  return element("bdi", {}, ...pieces.flatMap((piece, place) => (place ? [element("wbr", {}), piece] : [piece])));
}

const joined = (parts, separator) => parts.flatMap((part, place) => (place ? [separator, part] : [part]));

function remembered(compute) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}
