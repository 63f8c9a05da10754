// The Hasse diagram around one concept, at the places that the lattice service gives.
import { h, svg } from "../core/dom.js";
import { count } from "../core/format.js";

const LEVEL_GAP = 44;
const NODE_WIDTH = 118;
const NODE_HEIGHT = 50;
// A level with more nodes than this is set in two staggered lines, to fit the page.
const MOST_ABREAST = 10;

export function hasseDiagram({ nodes, edges }, address) {
  const { tops, bands, width, height } = place(nodes);
  // An edge slants only between levels, so that it passes behind no staggered neighbour.
  const lines = edges.map(({ broader, narrower }) => {
    const [upper, lower] = [nodes[broader], nodes[narrower]];
    const leaving = `M${upper.x} ${tops.get(upper)}V${bands.get(upper.y).bottom}`;
    return svg("path", { d: `${leaving}L${lower.x} ${bands.get(lower.y).top}V${tops.get(lower)}` });
  });
  const links = nodes.map((node, index) => {
    const { terms, support, query } = node.concept;
    const light = (lit) => () =>
      edges.forEach(({ broader, narrower }, edge) => {
        lines[edge].classList.toggle("lit", lit && (broader === index || narrower === index));
      });
    const attributes = {
      href: address(query),
      title: `${terms.join(", ") || "Everything"}: ${count(support, "article")}`,
      "aria-current": node.current && "true",
      onpointerenter: light(true),
      onpointerleave: light(false),
      onfocus: light(true),
      onblur: light(false),
    };
    const name = h("span", node.name.join(" + ") || "Everything");
    const link = h("a.concept", attributes, name, h("small", support.toLocaleString()));
    Object.assign(link.style, { left: `${100 * node.x}%`, top: `${tops.get(node)}px` });
    return link;
  });
  const frame = { viewBox: `0 0 1 ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const plot = h("div.plot", svg("svg", frame, lines), links);
  Object.assign(plot.style, { height: `${height}px`, minWidth: `${width}px` });
  return h("figure.hasse", { "aria-label": "Hasse diagram" }, plot);
}

function place(nodes) {
  const inOrder = nodes.toSorted((one, other) => one.y - other.y || one.x - other.x);
  const [tops, bands] = [new Map(), new Map()];
  let [top, width] = [0, 0];
  for (const [y, level] of Map.groupBy(inOrder, (node) => node.y)) {
    const lines = level.length > MOST_ABREAST ? 2 : 1;
    const stagger = NODE_HEIGHT + 6;
    level.forEach((node, index) => tops.set(node, top + (index % lines) * stagger));
    width = Math.max(width, (NODE_WIDTH * level.length) / lines);
    bands.set(y, { top, bottom: top + (lines - 1) * stagger + NODE_HEIGHT });
    top = bands.get(y).bottom + LEVEL_GAP;
  }
  return { tops, bands, width, height: Math.max(0, ...tops.values()) + NODE_HEIGHT };
}

/** On a narrow screen the diagram scrolls, and should start at the current concept. */
export function centreDiagram() {
  document.querySelector(".concept[aria-current]")?.scrollIntoView({ inline: "center" });
}
