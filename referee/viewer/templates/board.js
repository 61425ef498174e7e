// The table: a hub, and a rail from it to each train's lane. A wide table has lanes on both sides
// of the hub, clockwise from the top right; a narrow one has them below each other.

const YARD = "yard";
const TWO_SIDES_FROM = 760; // pixels, as are the rest
const UNITS = { largest: 34, smallest: 20, narrow: 22 };
const PADDING = 12;
const LANE_FRAME = { across: 16, down: 17 }; // a lane's padding, and the gap to the next
const HEADING = { width: 136, height: 24 };
const NARROWEST = 240;
const HUB_GAP = 116;
const YARD_SCALE = 0.8;
const SCROLL_MARGIN = 12;

const trainClass = (train) => (train === MEXICAN ? "seat-m" : `seat-${train}`);
const badge = (train) =>
  html("span", classes("badge", trainClass(train)), train === MEXICAN ? "M" : `${train}`);

/** The most that each lane has to hold in a round, so that nothing shifts while it is played. */
function needsOf(round) {
  const counts = round.hands.map((hand) => words(hand).length);
  const hands = [...counts];
  for (const { seat, kind } of round.steps) {
    if (kind === "played") counts[seat] -= 1;
    if (kind === "drew") hands[seat] = Math.max(hands[seat], ++counts[seat]);
  }
  return { hands, trains: tableAfter(round.steps.at(-1)).trains, yard: words(round.yard).length };
}

/**
 * The sizes of the lanes, and the most even way to share them between the sides.
 * In a compact plan each name stands beside its rack instead of above it.
 */
function planLanes(needs, { pixels, unit, hasTwoSides, isCompact }) {
  const width = pixels / unit;
  const planRack = (count, scale) => {
    const width = (pixels - (isCompact ? HEADING.width : 0)) / (unit * scale);
    return { width, height: rackHeight(count, width), unit: unit * scale };
  };
  const lanes = trainsAtTable.map((train) => {
    const track = { width, height: trainHeight(layTrain(needs.trains.get(train), width)), unit };
    return { train, track, rack: train === MEXICAN ? null : planRack(needs.hands[train], 1) };
  });
  lanes.push({ train: YARD, track: null, rack: planRack(needs.yard, YARD_SCALE) });
  const tall = (drawing) => (drawing ? drawing.height * drawing.unit : 0);
  const heightOf = (some) => some.reduce((sum, { track, rack }) =>
    sum + tall(track) + tall(rack) + (isCompact && rack ? 0 : HEADING.height) + LANE_FRAME.down, 0);
  const splits = hasTwoSides ? seats.map((seat) => seat + 1) : [lanes.length];
  return lowest(splits.map((split) => {
    const [right, left] = [lanes.slice(0, split), lanes.slice(split).reverse()];
    return { isCompact, right, left, height: Math.max(heightOf(right), heightOf(left)) };
  }));
}

const lowest = (plans) => plans.reduce((best, plan) => (plan.height < best.height ? plan : best));

/** The plan with the largest tiles that fits the window. Legible tiles come before fitting. */
function bestPlan(needs, pixels, room, hasTwoSides) {
  for (let unit = hasTwoSides ? UNITS.largest : UNITS.narrow; ; unit -= 1) {
    const plans = [false, true].map((isCompact) => planLanes(needs, { pixels, unit, hasTwoSides, isCompact }));
    if (!hasTwoSides) return pixels > 2.5 * HEADING.width ? lowest(plans) : plans[0];
    const fitting = plans.find((plan) => plan.height <= room);
    if (fitting || unit === UNITS.smallest) return fitting ?? lowest(plans);
  }
}

/** The table is drawn in `element`, whose parent scrolls when the table is too large for it. */
class Board {
  constructor(element) {
    this.element = element;
    this.frame = element.parentElement;
    this.layoutKey = null;
  }

  show(scene) {
    const { step, table } = scene;
    const layoutKey = [step.round.number, this.frame.clientWidth, this.frame.clientHeight].join();
    if (layoutKey !== this.layoutKey) this.layOut(step.round);
    this.layoutKey = layoutKey;
    const [forfeits, winners] = [forfeitsIn(scene), winnersIn(scene)];
    for (const lane of this.lanes) {
      lane.element.classList.toggle("acting", lane.train === step.seat);
      lane.element.classList.toggle("forfeited", forfeits.includes(lane.train));
      lane.element.classList.toggle("winner", winners.includes(lane.train));
      if (lane.train === YARD) {
        this.showYard(lane, scene);
        continue;
      }
      this.showRibbon(lane, scene, forfeits, winners);
      this.showHeading(lane, scene);
      this.showTrain(lane, scene);
      if (lane.train !== MEXICAN) this.showHand(lane, scene);
    }
    const { engine } = step.round;
    const place = { x: 1.5, y: 1.5, angle: this.hasTwoSides ? 90 : 0 };
    const laid = step.kind === "start" && game.engineIsDealt && "latest";
    put(this.hub, table.hasEngine && drawTile([engine, engine], place, laid));
    this.follow(scene);
  }

  /** Scrolls as little as shows the move. What matters most is revealed last, in case not all fits. */
  follow({ step, viewer }) {
    const find = (selector) => this.element.querySelector(selector);
    const home = (node) => node?.closest(".lane, .hub");
    const seat = step.seat ?? viewer.faultsAt(step)[0]?.seat;
    const lane = find(`[data-train="${seat}"]`) ?? find(".winner");
    const [better, latest] = [find(".ghost.better"), find(".proposed") ?? find(".latest")];
    for (const node of [lane ?? (step.kind === "dealt" && find(".hub")), better, home(latest), latest]) {
      if (!node) continue;
      const [box, frame] = [node.getBoundingClientRect(), this.frame.getBoundingClientRect()];
      const [above, below] = [box.top - SCROLL_MARGIN - frame.top, box.bottom + SCROLL_MARGIN - frame.bottom];
      this.frame.scrollTop += Math.min(above, Math.max(below, 0));
    }
  }

  layOut(round) {
    const inside = Math.max(this.element.clientWidth - 2 * PADDING, NARROWEST);
    this.hasTwoSides = inside >= TWO_SIDES_FROM;
    this.railPitch = this.hasTwoSides ? 5 : Math.min(4, 34 / trainsAtTable.length);
    const gap = this.hasTwoSides ? HUB_GAP : Math.ceil(this.railPitch * trainsAtTable.length) + 6;
    const pixels = Math.floor((inside - gap) / (this.hasTwoSides ? 2 : 1)) - LANE_FRAME.across;
    const room = this.frame.clientHeight - 2 * PADDING;
    const plan = bestPlan(needsOf(round), pixels, room, this.hasTwoSides);
    this.lanes = [...plan.right, ...plan.left];
    this.hub = svg("svg", { viewBox: "0 0 3 3", role: "img", "aria-label": "The hub" });
    const rails = svg("svg", { class: "rails", "aria-hidden": true });
    const side = (name, lanes) =>
      html("div", classes("side", name), lanes.map((lane) => this.buildLane(lane, name)));
    this.element.className = this.hasTwoSides ? "two-sides" : "one-side";
    this.element.classList.toggle("compact", plan.isCompact);
    this.element.style.setProperty("--gap", `${gap}px`);
    const hub = html("div", { class: "centre" }, html("div", { class: "hub" }, this.hub), html("p", {}, roundTitle(round)));
    put(this.element, rails, hub, side("right", plan.right), this.hasTwoSides && side("left", plan.left));
    this.drawRails(rails);
  }

  buildLane(lane, side) {
    const drawing = (name, size) => size && sizeDrawing(svg("svg", { class: name, role: "img" }), size);
    lane.isLeft = side === "left";
    lane.heading = html("h3");
    lane.ribbon = html("p", { class: "ribbon" });
    lane.trackDrawing = drawing("train", lane.track);
    lane.rackDrawing = drawing("rack", lane.rack);
    const attributes = { ...classes("lane", trainClass(lane.train)), "data-train": lane.train };
    const head = html("div", classes(lane.rack && "with-rack"), lane.heading, lane.rackDrawing);
    lane.element = html("div", attributes, head, lane.ribbon, lane.trackDrawing);
    return lane.element;
  }

  /** Rails run up or down from the hub side by side, the longest innermost, so that none cross. */
  drawRails(rails) {
    const board = this.element.getBoundingClientRect();
    const hub = this.hub.getBoundingClientRect();
    const hubY = hub.top + hub.height / 2 - board.top;
    const spine = this.hasTwoSides ? hub.left + hub.width / 2 - board.left : PADDING;
    const ends = this.lanes.filter((lane) => lane.track).map((lane) => {
      const box = lane.trackDrawing.getBoundingClientRect();
      const y = box.top - board.top + FIRST_ROW * lane.track.unit;
      const x = (lane.isLeft ? box.right : box.left) - board.left;
      return { lane, x, y, across: lane.isLeft ? -1 : 1, down: Math.sign(y - hubY) };
    });
    put(rails, ends.map(({ lane, x, y, across, down }) => {
      const longer = ends.filter((end) => end.across === across && (end.y - y) * down > 0).length;
      const railX = spine + across * (longer + 0.5) * this.railPitch;
      const curve = Math.min(Math.abs(y - hubY), Math.abs(x - railX), 28);
      const d = `M${railX} ${hubY}V${y - down * curve}Q${railX} ${y} ${railX + across * curve} ${y}H${x}`;
      return svg("path", { d, class: trainClass(lane.train), "stroke-width": this.railPitch * 0.6 });
    }));
  }

  showRibbon({ train, ribbon }, { step, better, isResult }, forfeits, winners) {
    const advised = better.find((move) => (move.train ?? step.seat) === train);
    put(
      ribbon,
      forfeits.includes(train) && forfeitTag(),
      winners.includes(train) && html("span", { class: "tag win" }, isResult ? "wins the game" : "wins the round"),
      advised && html("span", { class: "tag mark" }, "better: ", advised.tile ? `${advised.tile.join("-")} here` : movePhrase(advised)),
    );
  }

  showHeading({ train, heading }, { table, step }) {
    const [name, shown] = train === MEXICAN ? Array(2).fill("Mexican train") : [game.names[train], distinctName(train)];
    const count = table.hands[train]?.length;
    const score = step.kind === "scored" && step.round.result.scores[train];
    put(
      heading,
      html("span", { class: "owner" }, badge(train), html("bdi", { class: "name", title: name }, shown)),
      table.markers.includes(train) && html("span", { class: "tag marker", title: "Anyone may play here" }, "marker"),
      train !== MEXICAN && html("span", classes("count", count === 1 && score === false && "last"),
        score === false ? plural(count, "tile") : `scores ${score}`),
    );
  }

  showTrain({ train, track, isLeft, trackDrawing }, { table, step, isBefore, legal, better, proposed, ghosts }) {
    const tiles = table.trains.get(train);
    const ghost = ghosts.find((move) => move.train === train);
    const places = layTrain(ghost ? [...tiles, ghost.tile] : tiles, track.width)
      .map((place) => (isLeft ? mirrored(place, track.width) : place));
    const next = places[tiles.length];
    const end = tiles.at(-1)?.[1] ?? step.round.engine;
    const last = tiles.length - 1;
    const isOpen = table.doubles.includes(train);
    const drawn = tiles.map((tile, index) => drawTile(tile, places[index],
      index === last && !isBefore && step.train === train && "latest", index === last && isOpen && "open"));
    const states = [table.markers.includes(train) && "marked", isOpen && "open", legal.some((move) => move.train === train) && "legal"];
    const sign = ghost
      ? drawTile(ghost.tile, next, "ghost", better.includes(ghost) && "better", ghost.text === proposed?.text && "proposed")
      : svg("g", { ...classes("end", ...states), transform: `translate(${next.slot.x} ${next.slot.y})` },
        svg("circle", { r: 0.44 }), svg("text", { transform: "scale(.05)" }, `${end}`));
    put(trackDrawing, drawn, sign);
    trackDrawing.setAttribute("aria-label", `Train ending in ${end}: ${tiles.map((tile) => tile.join("-")).join(", ")}`);
  }

  showHand(lane, { table, step, viewer, isBefore, legal, better }) {
    const seat = lane.train;
    const tiles = table.hands[seat];
    // The hands that are left are shown to every seat when a round is scored.
    const isOpen = viewer.knows(seat) || (step.kind === "scored" && viewer.seat !== NOBODY);
    const isAmong = (moves, tile) => moves.some((move) => move.tile && tileName(move.tile) === tileName(tile));
    // Among tiles that lie face down the new one is the last: its place in order would be a clue.
    const drawn = step.kind === "drew" && !isBefore && (isOpen ? step.tile : tiles.at(-1));
    const stylesOf = (tile) => seat !== step.seat ? [] : [
      tile === drawn && "latest",
      isOpen && isBefore && (isAmong(legal, tile) ? "legal" : "idle"),
      isAmong(better, tile) && "better",
    ];
    this.showRack(lane, "Hand", tiles, isOpen, stylesOf);
  }

  showYard(lane, { table: { yard }, viewer }) {
    const isOpen = viewer.seat === null;
    const isOrdered = isOpen && yard.length > 1 && !game.isTyped;
    put(lane.heading, html("span", { class: "owner" }, "Yard"),
      html("span", { class: "count" }, plural(yard.length, "tile"), isOrdered && ", top first"));
    this.showRack(lane, "Yard", yard, isOpen, () => []);
  }

  showRack({ rack, rackDrawing: drawing }, label, tiles, isOpen, stylesOf) {
    put(drawing, tiles.map((tile, index) =>
      drawTile(isOpen ? tile : null, rackPlace(index, rack.width), ...stylesOf(tile))));
    drawing.setAttribute("aria-label", `${label}: ${isOpen ? tiles.map(tileName).join(", ") : "face down"}`);
  }
}
