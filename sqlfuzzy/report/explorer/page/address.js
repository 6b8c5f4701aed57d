// The view lives in the address, so that a link or a reload gives it again. Controls change the address, and the
// page follows it.
const followers = [];
const currentView = () => new URLSearchParams(location.hash.slice(1));

function followAddress() {
  const view = currentView();
  for (const follow of followers) follow(view);
}

// The address with these keys changed. An empty value removes its key.
function addressWith(changes) {
  const view = currentView();
  for (const [key, value] of Object.entries(changes)) {
    if (value === "") view.delete(key);
    else view.set(key, value);
  }
  return `#${view}`;
}

function changeView(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  followAddress();
}

addEventListener("popstate", followAddress);
