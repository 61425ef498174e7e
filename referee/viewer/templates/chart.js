// The chart of totals: a line for each seat, named at its end.

const LABEL_PITCH = 16;

/** A round number of points between grid lines, so that there are five at most. */
function gridStep(span) {
  const power = 10 ** Math.floor(Math.log10(span / 5));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => span / step <= 5);
}

/** Moves labels apart, as little as keeps them readable and above `floor`. */
function spreadLabels(heights, floor) {
  const order = [...seats].sort((a, b) => heights[a] - heights[b]);
  const spread = [];
  let limit = -Infinity;
  for (const seat of order) limit = spread[seat] = Math.max(heights[seat], limit + LABEL_PITCH);
  limit = floor + LABEL_PITCH;
  for (const seat of order.reverse()) limit = spread[seat] = Math.min(spread[seat], limit - LABEL_PITCH);
  return spread;
}

/** A long name less the stretches that it shares with others, so that cutting its end leaves it distinct. */
function distinctName(seat) {
  const letters = [...game.names[seat]];
  const forks = game.names.filter((other) => other !== game.names[seat])
    .map((other) => [...other])
    .map((other) => [...letters, null].findIndex((letter, index) => letter !== other[index]));
  const last = Math.max(0, ...forks);
  if (letters.length <= 12 || last < 7) return game.names[seat];
  const isKept = (index) => index < 2 || index >= last - 1 || forks.some((fork) => index >= fork && index < fork + 3);
  return letters.map((letter, index) => (isKept(index) ? letter : isKept(index - 1) ? "…" : "")).join("");
}

/** A name of at most `length` letters, or the seat's number if another's would be the same. */
function shortName(seat, length) {
  const cut = seats.map((each) => [...distinctName(each)])
    .map((letters) => (letters.length > length ? [...letters.slice(0, length - 1), "…"] : letters).join(""));
  return cut.indexOf(cut[seat]) === cut.lastIndexOf(cut[seat]) ? cut[seat] : `seat ${seat}`;
}

function drawChart(element) {
  const { results } = game;
  if (results.length === 0) return put(element, html("p", { class: "aside" }, "No round was finished."));
  const totals = [seats.map(() => 0), ...results.map((result) => result.totals)];
  const width = element.clientWidth;
  const isNarrow = width < 480;
  const height = Math.max(isNarrow ? 260 : 400, seats.length * LABEL_PITCH + 50);
  const frame = { left: 38, right: width - (isNarrow ? 104 : 150), top: 12, bottom: height - 24 };
  const [least, most] = [Math.min(...totals.flat()), Math.max(5, ...totals.flat())];
  const step = gridStep(most - least);
  const base = step * Math.floor(least / step);
  const lines = Math.ceil((most - base) / step);
  const x = (index) => frame.left + ((frame.right - frame.left) * index) / results.length;
  const y = (total) => frame.bottom - ((frame.bottom - frame.top) * (total - base)) / (lines * step);
  const grid = Array.from({ length: lines + 1 }, (_, line) => base + line * step).map((total) => [
    svg("path", { class: "grid", d: `M${frame.left} ${y(total)}H${frame.right}` }),
    svg("text", { x: frame.left - 6, y: y(total) + 4, "text-anchor": "end" }, `${total}`),
  ]);
  const every = Math.ceil(20 / (x(1) - x(0)));
  const numbers = results.map((result, index) => index % every === 0 &&
    svg("text", { x: x(index + 1), y: height - 6, "text-anchor": "middle" }, `${result.number}`));
  const labels = spreadLabels(totals.at(-1).map(y), frame.bottom);
  const series = seats.map((seat) => svg("g", classes("series", trainClass(seat), game.forfeits.includes(seat) && "forfeited"),
    svg("polyline", { points: totals.map((row, index) => `${x(index)},${y(row[seat])}`).join(" ") }),
    results.map((result, index) => svg("circle", { cx: x(index + 1), cy: y(result.totals[seat]), r: 3 },
      svg("title", {}, `${game.names[seat]}: ${result.totals[seat]} after round ${result.number}`))),
    svg("text", { x: frame.right + 10, y: labels[seat] + 4 },
      `${totals.at(-1)[seat]} ${shortName(seat, isNarrow ? 9 : 15)}`)));
  return put(element, svg("svg", { width, height, role: "img", "aria-label": "Totals by round" }, grid, numbers, series));
}
