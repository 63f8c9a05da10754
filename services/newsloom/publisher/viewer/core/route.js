// Addresses: #/CHANNEL/PAGE/ID?options. All that a reader sees is in the address, so links share it.

export function currentRoute() {
  const [path, query] = location.hash.slice(2).split("?");
  const [channel, page = "", id = ""] = path.split("/").map(decoded);
  return { channel, page, id, options: Object.fromEntries(new URLSearchParams(query)) };
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // A mangled link leads to "not found" rather than a blank page.
  }
}

export function queryString(options) {
  const pairs = Object.entries(options)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => value || value === 0);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export function href({ channel, page = "", id = "", options = {} }) {
  const path = [channel, page, id].filter(Boolean).map(encodeURIComponent).join("/");
  return `#/${path}${queryString(options)}`;
}

export function threadHref(channel, id, options) {
  return href({ channel, page: "thread", id, options });
}

export function withOptions(route, changes) {
  return href({ ...route, options: { ...route.options, ...changes } });
}

/** Going to the present address starts its page afresh. */
export function go(address) {
  if (address !== location.hash) return void (location.hash = address);
  history.replaceState(null, "");
  dispatchEvent(new HashChangeEvent("hashchange"));
}

// The address changes a moment before its event, and the page being left must not undo that.
let known = location.hash;
addEventListener("hashchange", () => (known = location.hash));

/** Records a change in the address without loading the page again. */
export function remember(route, changes) {
  Object.assign(route.options, changes);
  if (location.hash !== known) return;
  history.replaceState(history.state, "", href(route));
  known = location.hash;
}
