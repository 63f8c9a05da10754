// The only way that elements are made. Strings become text nodes, so nothing is parsed as markup.

/** `h("a.quiet", { href, onclick }, "text")`. The attributes may be left out. */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  return build(create, selector, rest);
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, rest);
}

/** Replaces an element's content. Lists are flattened, and whatever is falsy is left out. */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export function separated(items, separator) {
  return items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));
}

/** A link out of the viewer, or bare text unless it leads to the web. */
export function outsideLink(url, text) {
  if (!/^https?:\/\//i.test(url)) return text;
  return h("a.outside", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

/** Runs `change`, then scrolls so that the first visible keyed element has not moved. */
export function holdingStill(container, change) {
  const keyed = () => [...container.querySelectorAll("[data-key]")];
  const top = (element) => element.getBoundingClientRect().top;
  const before = keyed().map((element) => [element.dataset.key, top(element)]);
  const focused = focusedKey();
  change();
  const after = new Map(keyed().map((element) => [element.dataset.key, element]));
  const anchor = before.find(([key, offset]) => offset >= 0 && after.has(key));
  if (anchor && scrollY > 0) scrollBy(0, top(after.get(anchor[0])) - anchor[1]);
  refocus(container, focused);
}

export function withKey(container, key = "") {
  return container.querySelector(`[data-key="${CSS.escape(key)}"]`);
}

export function focusedKey() {
  return document.activeElement.closest("[data-key]")?.dataset.key;
}

/** Gives the focus back to a keyed element, if drawing it again took the focus away. */
export function refocus(container, key) {
  if (document.activeElement !== document.body) return;
  withKey(container, key)?.querySelector(".stop")?.focus({ preventScroll: true });
}
