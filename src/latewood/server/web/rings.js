// Draws spans of time as the cut face of a trunk: the oldest at the heart, each as wide as it was busy.

import { svg } from "./dom.js";

const PITH = 7;
const EDGE = 186;
const POINTS = 96;
const GRAIN = 5.5; // between the faint lines inside a ring
const LABEL_ROOM = 13;

/** Each band is {weight, label, open, onpick, onhover}. Gives the picture, and its element for each band. */
export function disc(bands, name) {
  const total = bands.reduce((sum, band) => sum + band.weight, 0);
  let inner = PITH;
  const spans = bands.map((band) => {
    // A third of the room is shared evenly, so that a quiet span can still be clicked.
    const width = (EDGE - PITH) * (1 / 3 / bands.length + ((2 / 3) * band.weight) / total);
    return [inner, (inner += width)];
  });
  const rings = bands.map((band, n) => ring(band, ...spans[n], n / Math.max(1, bands.length - 1)));
  const picture = svg(
    "svg.disc",
    { viewBox: "-215 -215 430 430", role: "img", "aria-label": name },
    svg("path.bark", { d: outline(EDGE + 8, 1.1) }),
    rings.toReversed(),
    svg("path.pith", { d: outline(PITH) }),
    bands.map((band, n) => label(band.label, ...spans[n])),
  );
  return { picture, rings };
}

export function ornament() {
  const lines = [14, 38, 58, 92, 110, 146, 168, 190].map((radius) => svg("path", { d: outline(radius) }));
  return svg("svg.ornament", { viewBox: "-215 -215 430 430", "aria-hidden": "true" }, lines);
}

function ring(band, inner, outer, youth) {
  const count = Math.floor((outer - inner) / GRAIN);
  // The lines crowd towards the outside, as wood does at the end of its season.
  const grain = Array.from({ length: count }, (_, n) => inner + (outer - inner) * ((n + 1) / (count + 1)) ** 0.62);
  const options = {
    class: band.open && "open",
    "--youth": `${youth * 100}%`,
    onclick: band.onpick,
    onpointerenter: () => band.onhover(true),
    onpointerleave: () => band.onhover(false),
  };
  return svg(
    "g.ring",
    options,
    svg("path.wood", { d: outline(outer) }),
    svg("path.grain", { d: grain.map((radius) => outline(radius)).join("") }),
  );
}

function label(text, inner, outer) {
  const [x, y] = point((inner + outer) / 2, -Math.PI / 2);
  return outer - inner >= LABEL_ROOM && svg("text", { x, y }, text);
}

function outline(radius, roughness = 0) {
  const points = Array.from({ length: POINTS }, (_, n) =>
    point(radius + roughness * Math.sin(n * n * 1.7), (2 * Math.PI * n) / POINTS),
  );
  return `M${points.join("L")}Z`;
}

/** The waves drift slowly with the radius, so that rings follow each other without ever crossing. */
function point(radius, angle) {
  const drift = radius / EDGE;
  const wave =
    0.03 * Math.sin(2 * angle + 1 + drift) +
    0.022 * Math.sin(3 * angle + 2.4 * drift) +
    0.009 * Math.sin(5 * angle + 4 - 3 * drift) +
    0.004 * Math.sin(9 * angle + 5 * drift);
  const reach = radius * (1 + wave);
  const [x, y] = [reach * Math.cos(angle) - 14 * (1 - drift), reach * Math.sin(angle) + 16 * (1 - drift)];
  return [x.toFixed(1), y.toFixed(1)];
}
