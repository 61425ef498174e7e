// The game's data. Tiles are only moved from place to place here: what was legal, marked or open
// was settled by the referee, and is read from the steps (see story.py).

const game = JSON.parse(byId("game").textContent);
const seats = game.names.map((_, seat) => seat);
const MEXICAN = -1;
const trainsAtTable = [...seats, MEXICAN];

const words = (text) => (text ? text.split(" ") : []);
const readTile = (text) => text.split("-").map(Number);
const highFirst = ([a, b]) => (a < b ? [b, a] : [a, b]);
const tileName = (tile) => highFirst(tile).join("-");

/** A move such as `end` has no tile and no train. */
function readMove(text) {
  const [tile, train] = text.split("@");
  if (train === undefined) return { text };
  return { text, tile: readTile(tile), train: train === "m" ? MEXICAN : Number(train) };
}

/** The move that each of these kinds of step records. The other seats are not told of them. */
const SILENT_MOVES = { ended: "end", declined: "pass" };

/** The move that was made at a step, as it is spelled among the legal ones. */
const chosenAt = (step) => (step.declined ? "pass" : (SILENT_MOVES[step.kind] ?? step.what));

const NAMED_PLACES = { dealt: "deal", start: "start", scored: "end", stopped: "stop" };

/** Every step of the game in order. */
const allSteps = game.rounds.flatMap((round) => {
  let action = 0;
  round.steps = round.steps.map(([turn, seat, kind, what, facts], index, all) => {
    action = index > 1 && all[index - 1][0] === turn ? action + 1 : 1;
    // Its name in a link, which is the same in every view and in `replay --at 3:17.2`.
    const place = `${round.number}:${NAMED_PLACES[kind] ?? (action > 1 ? `${turn}.${action}` : turn)}`;
    const step = { round, index, place, turn, seat, kind, what, ...facts };
    if (kind === "played") Object.assign(step, readMove(what));
    if (kind === "drew") step.tile = readTile(what);
    return step;
  });
  return round.steps;
});

/** The table just after a step. */
function tableAfter(last) {
  const { round } = last;
  const table = {
    hands: round.hands.map((hand) => words(hand).map(readTile)),
    yard: words(round.yard).map(readTile),
    trains: new Map(trainsAtTable.map((train) => [train, []])),
    markers: [],
    doubles: [],
    isMexicanClosed: false,
    hasEngine: round.number > 0 && !game.engineIsDealt,
  };
  // On one seat's page a hidden tile is `?`, so one that is not found is the last of those.
  const without = (tiles, tile) => tiles.toSpliced(tiles.findIndex((each) => tileName(each) === tileName(tile)), 1);
  for (const step of [...round.steps.slice(0, last.index), last]) {
    const hand = table.hands[step.seat];
    if (step.kind === "start" && game.engineIsDealt) {
      table.hasEngine = true;
      table.hands[step.seat] = without(hand, [round.engine, round.engine]);
    } else if (step.kind === "played") {
      table.hands[step.seat] = without(hand, step.tile);
      table.trains.get(step.train).push(step.tile);
    } else if (step.kind === "drew") {
      table.yard = without(table.yard, step.tile);
      hand.push(step.tile);
    }
    table.hands = step.hands?.map((left) => words(left).map(readTile)) ?? table.hands;
    table.markers = step.markers ?? table.markers;
    table.doubles = step.doubles ?? table.doubles;
    table.isMexicanClosed = step.closed ?? table.isMexicanClosed;
  }
  for (const hand of table.hands) hand.sort((a, b) => b[0] - a[0] || b[1] - a[1]);
  return table;
}

const NOBODY = "none";
/** In the order of the View menu. */
const VIEWS = game.seat === null ? [null, ...seats, NOBODY] : [game.seat, NOBODY];

/** Who is looking: one seat, NOBODY who sees no hand, or with `seat` null someone who sees all. */
class Viewer {
  constructor(seat, hasNumerals) {
    this.seat = seat;
    this.hasNumerals = hasNumerals;
    // These are the steps of `seen_by` in moments.py, which gives the reasons.
    const last = allSteps.at(-1);
    const isBehind = last.kind === "stopped" && !game.isTyped && seats.includes(seat) && last.chooser !== seat;
    const isTold = (step) => step !== last && (!step.turn || step.seat === null || (step.seat === seat && step.legal));
    const told = isBehind ? [...allSteps.slice(0, allSteps.findLastIndex(isTold) + 1), last] : allSteps;
    // The seat has made its choice to pass, but has not been told what came of it.
    if (isBehind && told.at(-2)?.declined) told.splice(-2, 1, { ...told.at(-2), kind: "declined", tile: null, then: [], markers: null, doubles: null, closed: null });
    this.steps = told.filter((step) => !(step.kind in SILENT_MOVES) || this.knows(step.seat));
    this.faults = this.steps.flatMap((step) => this.faultsAt(step).map((fault) => ({ step, fault })));
    this.marks = this.steps.flatMap((step) => this.marksAt(step).map((mark) => ({ step, mark })));
    this.marks.sort((a, b) => b.mark.cost - a.mark.cost);
  }

  /** Whether a seat's hand, choices, output and faults may be shown. */
  knows(seat) {
    return this.seat === null || this.seat === seat;
  }

  faultsAt(step) {
    return (step.faults ?? []).filter((fault) => this.knows(fault.seat));
  }

  marksAt(step) {
    return this.knows(step.seat) ? (step.marks ?? []) : [];
  }

  isFallback(step) {
    return step.fallback === true && this.knows(step.seat);
  }

  legalAt(step) {
    if (!this.knows(step.seat)) return [];
    return words(step.legal ?? (step.kind === "played" ? step.what : ""));
  }

  /** The step itself if this viewer sees it, or else the one before. */
  nearest(step) {
    return this.steps.findLast((each) => each.round === step.round && each.index <= step.index);
  }

  /** The table after a step. A turn that ends unseen can close a double, so that is taken in too. */
  tableAfter(step) {
    const { steps } = step.round;
    if (step.kind === "stopped" && step.index > 0) step = this.nearest(steps[step.index - 1]);
    const next = step.kind === "declined" ? null : steps[step.index + 1];
    return tableAfter(next?.kind === "ended" && !this.knows(next.seat) ? next : step);
  }
}
