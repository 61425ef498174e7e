// Where the tiles of a train and of a rack lie. Lengths are in halves of a tile.

const FIRST_ROW = 1.1; // the middle of a train's first row, with room for a double
const ROW_PITCH = 2;
// A tile goes straight on only if a double, a bend and a double across the bend would still fit.
const STRAIGHT_ROOM = 2 + 1 + 1.6;
const RACK = { margin: 0.12, across: 1.06, down: 2.1 };

/**
 * Lays a train out from left to right, then back and forth, in a lane of this width.
 * Each place has the tile's centre and angle, and `slot`: the centre of the square it begins in.
 * One more place than tiles is returned, for the tile that would come next.
 */
function layTrain(tiles, width) {
  let [x, y, heading, hasJustBent] = [0, FIRST_ROW, 1, false];
  return [...tiles, [0, 1]].map(([near, far]) => {
    const slot = { x: x + heading / 2, y };
    const ahead = heading > 0 ? 0 : 180;
    const room = heading > 0 ? width - x : x;
    let place;
    if (near === far && hasJustBent) {
      place = { ...slot, angle: ahead };
      x += heading * 1.5;
    } else if (near === far) {
      place = { ...slot, angle: 90 };
      x += heading;
    } else if (room >= STRAIGHT_ROOM || hasJustBent) {
      place = { x: x + heading, y, angle: ahead };
      x += heading * 2;
    } else {
      place = { x: slot.x, y: y + 0.5, angle: 90 };
      [x, y, heading] = [x + heading, y + ROW_PITCH, -heading];
    }
    hasJustBent = y !== slot.y;
    return { ...place, slot };
  });
}

/** With room for one more tile, which may bend, since a move that was not made can be shown. */
const trainHeight = (places) => places.at(-1).y + FIRST_ROW;

/** The same place in a lane that runs from right to left. */
function mirrored({ x, y, angle, slot }, width) {
  return { x: width - x, y, angle: 180 - angle, slot: { x: width - slot.x, y: slot.y } };
}

/** A whole train in its lane. A tile that was not played takes the `slot` of the end's sign. */
function layLane(tiles, ghost, { width }, isLeft) {
  const places = layTrain(ghost ? [...tiles, ghost] : tiles, width).map((place) => (isLeft ? mirrored(place, width) : place));
  const next = places[tiles.length];
  return { places: places.slice(0, tiles.length), next, slot: ghost ? null : next.slot };
}

const rackColumns = (width) => Math.floor((width - 2 * RACK.margin) / RACK.across);

function rackHeight(count, width) {
  return Math.max(1, Math.ceil(count / rackColumns(width))) * RACK.down + 2 * RACK.margin;
}

function rackPlace(index, width) {
  const columns = rackColumns(width);
  const x = RACK.margin + ((index % columns) + 0.5) * RACK.across;
  return { x, y: RACK.margin + (Math.floor(index / columns) + 0.5) * RACK.down, angle: 90 };
}
