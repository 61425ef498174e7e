// The table for a small screen: a row for the end of each train, and one hand.
// Lengths are in pixels. The sizes of the frame are also in board.css.

const OVERVIEW = { padding: 6, strip: 28, handHeading: 22, gap: 2 };
const EARLIER = 1.3; // halves of a tile, for the number of tiles that a row leaves out
const END_UNITS = { largest: 40, roomy: 22, legible: 17, smallest: 6 };

/**
 * The ways to label a row: the room that the label takes beside the train or above it, the least
 * height that it needs, and how many halves of a tile should be seen. The last has no name.
 */
const LABELS = [
  { name: "beside", across: 128, down: 0, least: 36, halves: 7.4 },
  { name: "above", across: 0, down: 21, least: 0, halves: 7.4 },
  { name: "inline", across: 150, down: 0, least: 20, halves: 7.4 },
  { name: "above", across: 0, down: 21, least: 0, halves: 5.4 },
  { name: "nameless", across: 68, down: 0, least: 16, halves: 3.4 },
];

/** Every way to set the rows out in this room, the largest tiles first. */
function rowPlans(width, height) {
  return [1, 2, 3, 4].flatMap((columns) => LABELS.flatMap((label) => [false, true].map((isFlat) => {
    const rows = Math.ceil(trainsAtTable.length / columns);
    const [across, down] = [width / columns - OVERVIEW.gap, height / rows - OVERVIEW.gap];
    const [long, tall] = [across - label.across - 8, down - label.down];
    const fitting = Math.min(END_UNITS.largest, long / label.halves, tall / (isFlat ? 1.15 : 2.05));
    const unit = down < label.least || (label.down && across < 140) ? 0 : fitting;
    return { columns, rows, label: label.name, track: { width: long / unit, height: tall / unit, unit, isFlat } };
  }))).sort((a, b) => b.track.unit - a.track.unit);
}

/**
 * The largest tiles that fit. As room gets short, doubles stop lying across, then the rows go into
 * columns, then names give way, and only then do tiles get smaller than is easy to read.
 */
function planOverview(fullestHand, width, height) {
  const isNamed = (plan) => plan.label !== "nameless";
  const tiers = [
    [END_UNITS.roomy, (plan) => isNamed(plan) && plan.columns === 1 && !plan.track.isFlat],
    [END_UNITS.legible, (plan) => isNamed(plan) && plan.columns === 1],
    [END_UNITS.legible, isNamed],
    [END_UNITS.smallest, () => true],
  ];
  let plan;
  for (const [least, isAllowed] of tiers) {
    for (let unit = END_UNITS.largest; unit >= least; unit -= 1) {
      const hand = { width, height: rackHeight(fullestHand, width / unit) * unit };
      plan = { ...rowPlans(width, height - hand.height).find(isAllowed), hand };
      if (plan.track.unit >= unit) return plan;
    }
  }
  return plan;
}

/** The rack with the largest tiles that holds this many in a box. */
function fitRack(count, { width, height }) {
  let unit = END_UNITS.largest;
  while (unit > END_UNITS.smallest && rackHeight(count, width / unit) * unit > height + 0.01) unit -= 1;
  return { width: width / unit, height: height / unit, unit };
}

/**
 * The places of a train's last tiles, with its end at the right so that all ends line up. Earlier
 * tiles have none. A tile that was not played goes after the end. `from` is where the tiles begin.
 */
function layTail(tiles, ghost, { width, height, isFlat }) {
  const y = height / 2;
  let x = width;
  const lengthOf = ([near, far]) => (near === far && !isFlat ? 1 : 2);
  const take = (length) => ({ x: (x -= length) + length / 2, y, angle: length === 1 ? 90 : 0 });
  const next = ghost && take(lengthOf(ghost));
  const slot = take(1.2);
  const places = [];
  for (let index = tiles.length - 1; index >= 0; index--) {
    // The last tile matters more than the number of earlier ones.
    const kept = index > 0 && index < tiles.length - 1 ? EARLIER : 0;
    if (x - lengthOf(tiles[index]) < kept) break;
    places[index] = take(lengthOf(tiles[index]));
  }
  return { places, next, slot, from: x };
}
