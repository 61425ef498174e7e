// Drawing tiles. Lengths are in halves of a tile, so a tile is 2 by 1.

// Up to nine, the places on a three-by-three grid; above that, how many pips stand in each line.
const GRID_PIPS = ["", "4", "26", "246", "0268", "02468", "012678", "0124678", "01235678", "012345678"];
const LINE_PIPS = ["424", "434", "444", "454", "545", "555", "4444", "43334", "5445"];

function pipPlaces(value) {
  if (value < GRID_PIPS.length) {
    const pitch = 0.255;
    return [...GRID_PIPS[value]].map((at) => [(at % 3) * pitch - pitch, Math.floor(at / 3) * pitch - pitch]);
  }
  const lines = [...LINE_PIPS[value - GRID_PIPS.length]].map(Number);
  const fullest = Math.max(...lines);
  const breadth = lines.length === 3 ? 0.52 : 0.62;
  return lines.flatMap((count, line) => {
    const pitch = count === 2 ? 0.62 : 0.62 / (fullest - 1);
    const across = (line / (lines.length - 1) - 0.5) * breadth;
    return Array.from({ length: count }, (_, at) => [(at - (count - 1) / 2) * pitch, across]);
  });
}

/** A pip is a stroke of no length with round ends. */
function drawHalf(value, x, angle, hasNumerals) {
  const attributes = { class: `half value-${value}`, transform: `translate(${x})` };
  if (hasNumerals) {
    return svg("g", attributes, svg("text", { transform: `rotate(${-angle}) scale(.05)` }, `${value}`));
  }
  const d = pipPlaces(value).map((place) => `M${place.map((n) => n.toFixed(3))}h0`).join("");
  const size = value < 7 ? 0.215 : value < 10 ? 0.195 : value < 13 ? 0.165 : 0.135;
  return svg("g", attributes, svg("path", { d, "stroke-width": size }));
}

/** A tile centred on x, y. `angle` points from its first end to its second. Null lies face down. */
function drawTile(tile, { x, y, angle }, ...styles) {
  const group = svg("g", {
    ...classes("tile", !tile && "face-down", ...styles),
    transform: `translate(${x} ${y}) rotate(${angle})`,
  });
  const body = svg("rect", { x: -0.96, y: -0.47, width: 1.92, height: 0.94, rx: 0.13 });
  if (!tile) return put(group, body);
  group.dataset.tile = tile.join("-");
  const bar = svg("path", { class: "bar", d: "M0-.36v.72" });
  const title = svg("title", {}, tile.join("-"));
  const hasNumerals = [group, document.body].some((node) => node.classList.contains("numerals"));
  return put(group, title, body, bar, tile.map((value, half) => drawHalf(value, half - 0.5, angle, hasNumerals)));
}

/** Gives a drawing its size: `width` by `height` halves of a tile, each of `unit` pixels. */
function sizeDrawing(drawing, { width, height, unit }) {
  const size = { viewBox: `0 0 ${width} ${height}`, width: width * unit, height: height * unit };
  return fill(drawing, size, []);
}

/** One tile on its own, to stand in a line of text. */
function inlineTile(tile) {
  const drawing = sizeDrawing(svg("svg", { class: "inline-tile", "aria-hidden": true }), { width: 2, height: 1, unit: 22 });
  return put(drawing, drawTile(tile, { x: 1, y: 0.5, angle: 0 }));
}
