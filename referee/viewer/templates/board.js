// The table: a hub, and a rail from it to each train's lane. A wide table has lanes on both sides
// of the hub, clockwise from the top right; a narrow one has them below each other. A small screen
// begins with the overview instead, and has the whole table a tap away.

const YARD = "yard";
const TWO_SIDES_FROM = 760; // pixels, as are the rest
const LOWEST_TABLE = 400;
const UNITS = { largest: 72, smallest: 20, narrow: 22, inLane: 10 };
const STRETCH = { inRound: 4, leastPlays: 8 };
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

function ownerOf(train, isBrief = false) {
  const [name, shown] = train === MEXICAN ? ["Mexican train", isBrief ? "Mexican" : "Mexican train"] : [game.names[train], distinctName(train)];
  return html("span", { class: "owner" }, badge(train), html("bdi", { class: "name", title: name }, shown));
}

/**
 * The steps that share a layout with this one: about a quarter of its round. Room for the whole
 * round would leave the table half empty, and a layout for each step would never hold still.
 */
function stretchOf({ round, index }) {
  const plays = round.steps.filter((step) => step.kind === "played").map((step) => step.index);
  const length = Math.max(STRETCH.leastPlays, Math.ceil(plays.length / STRETCH.inRound));
  const starts = [0, ...plays.filter((_, count) => count > 0 && count % length === 0)];
  return round.steps.slice(starts.findLast((start) => start <= index), starts.find((start) => start > index));
}

/** The most that each lane has to hold just before, and during, a run of steps. */
function needsOf(steps) {
  const [{ round, index }] = steps;
  const [first, last] = [round.steps[index - 1] ?? steps[0], steps.at(-1)].map((step) => tableAfter(step));
  const counts = first.hands.map((hand) => hand.length);
  const hands = counts.map((count, seat) => Math.max(count, last.hands[seat].length));
  for (const { seat, kind } of steps) {
    if (kind === "played") counts[seat] -= 1;
    if (kind === "drew") hands[seat] = Math.max(hands[seat], ++counts[seat]);
  }
  return { hands, trains: last.trains, yard: first.yard.length };
}

/**
 * The sizes of the lanes, and the most even of the `splits` of them between the sides.
 * In a compact plan each name stands beside its rack instead of above it.
 */
function planLanes(needs, { pixels, unit, splits, isCompact }) {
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
  return lowest(splits.map((split) => {
    const [right, left] = [lanes.slice(0, split), lanes.slice(split).reverse()];
    return { isCompact, right, left, height: Math.max(heightOf(right), heightOf(left)) };
  }));
}

const lowest = (plans) => plans.reduce((best, plan) => (plan.height < best.height ? plan : best));

/** The plan with the largest tiles that fits the window. Legible tiles come before fitting. */
function bestPlan(needs, pixels, room, splits) {
  const hasTwoSides = splits[0] <= seats.length;
  const smallest = hasTwoSides ? UNITS.smallest : UNITS.narrow;
  const shapes = pixels > 2.5 * HEADING.width || hasTwoSides ? [false, true] : [false];
  for (let unit = Math.max(smallest, Math.min(UNITS.largest, Math.floor(pixels / UNITS.inLane))); ; unit -= 1) {
    const plans = shapes.map((isCompact) => planLanes(needs, { pixels, unit, splits, isCompact }));
    const fitting = plans.find((plan) => plan.height <= room);
    if (fitting || unit === smallest) return fitting ?? lowest(plans);
  }
}

/** The one hand of the overview: the reader's own, or the mover's, or between moves the fullest. */
function seatOnShow({ step, viewer, table: { hands } }) {
  if (seats.includes(viewer.seat)) return viewer.seat;
  const starter = step.kind === "dealt" ? viewer.steps[viewer.steps.indexOf(step) + 1]?.seat : null;
  return step.seat ?? starter ?? seats.reduce((most, seat) => (hands[seat].length > hands[most].length ? seat : most));
}

/** Small pips cannot be counted. */
const faceFor = ({ unit }) => unit < END_UNITS.legible && "numerals";

/** The table is drawn in `element`, whose parent scrolls when the table is too large for it. */
class Board {
  constructor(element) {
    this.element = element;
    this.frame = element.parentElement;
    /** Whether the reader asked for the overview or the whole table. Until then the screen decides. */
    this.wantsOverview = null;
    this.zoom = html("button", { id: "zoom" });
    this.frame.prepend(this.zoom);
    this.zoom.onclick = () => this.switchView();
    element.onclick = ({ target }) => {
      const train = target.closest("[data-train]")?.dataset.train;
      if (train && (this.isOverview || this.isSmall)) this.switchView(train);
    };
  }

  switchView(train) {
    this.wantsOverview = !this.isOverview;
    this.show(this.scene);
    const lane = this.element.querySelector(`[data-train="${train}"]`);
    if (!lane) return;
    this.frame.scrollTop += lane.getBoundingClientRect().top - this.zoom.getBoundingClientRect().bottom - 4;
  }

  show(scene) {
    const { offsetWidth, offsetHeight } = this.frame;
    const stretch = stretchOf(scene.step);
    const frameKey = [scene.step.round.number, offsetWidth, offsetHeight, this.wantsOverview].join();
    const [last, isSameFrame] = [this.scene, frameKey === this.frameKey];
    if (isSameFrame && scene === last) return;
    const spots = isSameFrame && isStepping(last, scene) && spotsIn(this.element);
    if (!isSameFrame || (!this.isOverview && stretch[0] !== this.stretch[0])) this.layOut(scene.step.round, stretch);
    Object.assign(this, { scene, frameKey, stretch });
    this.draw(scene);
    if (!this.isOverview) this.follow(scene);
    if (spots) this.move(spots, last, scene);
  }

  draw(scene) {
    const { step, table } = scene;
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
      if (lane.rack) this.showHand(lane, scene);
    }
    if (this.isOverview) {
      const train = seatOnShow(scene);
      const rack = fitRack(table.hands[train].length, this.hand.box);
      Object.assign(this.hand, { train, rack });
      sizeDrawing(this.hand.rackDrawing, rack);
      fill(this.hand.element, { ...classes("hand", trainClass(train)), "data-train": train }, [this.hand.heading, this.hand.rackDrawing]);
      put(this.hand.heading, ownerOf(train));
      this.showHand(this.hand, scene);
    }
    const { engine } = step.round;
    const place = { x: 0, y: 0, angle: this.hasTwoSides ? 90 : 0 };
    const laid = step.kind === "start" && game.engineIsDealt && "latest";
    put(this.hub, table.hasEngine && drawTile([engine, engine], place, laid));
  }

  /** Tiles that were on show come from where they lay. If the move's tile was not, it comes from its hand or the yard. */
  move(spots, last, { step, table, isBefore }) {
    const onScreen = originOf(this.element);
    for (const node of facesIn(this.element)) {
      if (spots.has(faceOf(node))) fly(node, onScreen.multiply(spots.get(faceOf(node))));
    }
    const isForward = step.index > last.step.index || (step === last.step && last.isBefore);
    if (!isForward || isBefore) return;
    const laneOf = (train) => this.lanes.find((lane) => lane.train === train);
    const node = this.element.querySelector(".latest") ?? (step.kind === "drew" && laneOf(step.seat).pile.firstChild);
    if (!node || (node.dataset.tile && spots.has(faceOf(node)))) return;
    const from = step.kind === "drew" ? YARD : step.seat;
    const { rack, rackDrawing, pile } = this.hand?.train === from ? this.hand : laneOf(from);
    if (!rack) return fly(node, matrixOf(pile.firstChild));
    // A hidden tile leaves from the end of its rack, since its place in order would be a clue.
    const isHidden = from !== YARD && !last.viewer.knows(from);
    const index = isHidden ? table.hands[from].length : last.table.hands[from]?.map(tileName).indexOf(faceOf(node));
    const { x, y, angle } = rackPlace(Math.max(0, index ?? 0), rack.width);
    fly(node, matrixOf(rackDrawing).translate(x, y).rotate(angle));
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
      const top = frame.top + this.zoom.offsetHeight;
      const [above, below] = [box.top - SCROLL_MARGIN - top, box.bottom + SCROLL_MARGIN - frame.bottom];
      this.frame.scrollTop += Math.min(above, Math.max(below, 0));
    }
  }

  layOut(round, stretch) {
    const { frame } = this;
    this.isSmall = frame.offsetWidth < TWO_SIDES_FROM + 3 * PADDING || frame.offsetHeight < LOWEST_TABLE;
    this.isOverview = this.wantsOverview ?? this.isSmall;
    frame.classList.toggle("zoomed", !this.isOverview);
    this.hub = svg("svg", { role: "img", "aria-label": "The hub" });
    if (this.isOverview) this.layOutOverview(round);
    else this.layOutWhole(round, stretch);
    put(this.zoom, this.isOverview ? "Whole table" : "Overview");
    this.zoom.hidden = !this.isSmall && !this.isOverview && frame.scrollHeight <= frame.clientHeight + PADDING;
  }

  layOutOverview(round) {
    const { padding, strip, handHeading, gap } = OVERVIEW;
    const width = this.frame.clientWidth - 2 * padding;
    const height = this.frame.clientHeight - 2 * padding - strip - handHeading - gap;
    const { columns, rows, label, track, hand } = planOverview(Math.max(...needsOf(round.steps).hands), width, height);
    const [yard, ...trains] = (this.lanes = [{ train: YARD }, ...trainsAtTable.map((train) => ({ train, track }))]);
    this.hasTwoSides = false;
    this.hand = { box: hand, element: html("div"), heading: html("h3"), rackDrawing: svg("svg", { class: "rack", role: "img" }) };
    this.hub.setAttribute("viewBox", "-1 -.5 2 1");
    this.element.className = `overview ${label}`;
    this.element.style.setProperty("--rows", `repeat(${rows}, minmax(0, 1fr)) / repeat(${columns}, minmax(0, 1fr))`);
    put(this.element,
      html("div", { class: "strip" }, html("div", { class: "hub" }, this.hub), this.buildLane(yard)),
      html("div", { class: "rows" }, trains.map((lane) => this.buildLane(lane))),
      this.hand.element);
  }

  layOutWhole(round, stretch) {
    const inside = Math.max(this.element.clientWidth - 2 * PADDING, NARROWEST);
    this.hasTwoSides = inside >= TWO_SIDES_FROM;
    this.railPitch = this.hasTwoSides ? 5 : Math.min(4, 34 / trainsAtTable.length);
    const gap = this.hasTwoSides ? HUB_GAP : Math.ceil(this.railPitch * trainsAtTable.length) + 6;
    const pixels = Math.floor((inside - gap) / (this.hasTwoSides ? 2 : 1)) - LANE_FRAME.across;
    const room = this.frame.clientHeight - 2 * PADDING;
    // A lane keeps its side for the whole round.
    const splits = this.hasTwoSides ? seats.map((seat) => seat + 1) : [Infinity];
    const split = bestPlan(needsOf(round.steps), pixels, room, splits).right.length;
    const plan = bestPlan(needsOf(stretch), pixels, room, [split]);
    this.lanes = [...plan.right, ...plan.left];
    this.hand = null;
    this.hub.setAttribute("viewBox", "-1.5 -1.5 3 3");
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
    // Where there is no rack, one tile's back stands for all, and tiles come and go there.
    lane.pile = !lane.rack && svg("svg", { class: "pile", viewBox: "-.5 -1 1 2", "aria-hidden": true },
      drawTile(null, { x: 0, y: 0, angle: 90 }), svg("path", { d: "M-.5 0h1" }));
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
      advised && html("span", { class: "tag better" }, "better: ", advised.tile ? `${advised.tile.join("-")} here` : movePhrase(advised)),
    );
  }

  showHeading({ train, heading, pile }, { table, step }) {
    const count = table.hands[train]?.length;
    const score = step.kind === "scored" && step.round.result.scores[train];
    put(
      heading,
      ownerOf(train, this.isOverview),
      table.markers.includes(train) && html("span", { class: "tag marker", title: "Anyone may play here" }, "marker"),
      train === MEXICAN && table.isMexicanClosed && html("span", { class: "tag closed" }, "closed"),
      train !== MEXICAN && html("span", classes("count", count === 1 && score === false && "last"), score === false
        ? [pile, `${count}`, html("span", { class: "word" }, count === 1 ? " tile" : " tiles")]
        : [html("span", { class: "word" }, "scores "), html("b", {}, `${score}`)]),
    );
  }

  showTrain({ train, track, isLeft, trackDrawing }, { table, step, isBefore, legal, better, proposed, ghosts }) {
    const tiles = table.trains.get(train);
    const ghost = ghosts.find((move) => move.train === train);
    const { places, next, slot, from } = this.isOverview ? layTail(tiles, ghost?.tile, track) : layLane(tiles, ghost?.tile, track, isLeft);
    const end = tiles.at(-1)?.[1] ?? step.round.engine;
    const last = tiles.length - 1;
    const isOpen = table.doubles.includes(train);
    const drawn = places.map((place, index) => drawTile(tiles[index], place, faceFor(track),
      index === last && !isBefore && step.train === train && "latest", index === last && isOpen && "open"));
    const states = [table.markers.includes(train) && "marked", isOpen && "open", legal.some((move) => move.train === train) && "legal"];
    const earlier = tiles.length - drawn.flat().length;
    put(
      trackDrawing,
      this.isOverview && svg("path", { class: "rail", d: `M0 ${slot.y}H${from}` }),
      earlier > 0 && from >= EARLIER && svg("g", { class: "earlier", transform: `translate(${from - EARLIER / 2} ${slot.y})` },
        svg("rect", { x: -0.58, y: -0.36, width: 1.16, height: 0.72, rx: 0.2 }), svg("text", { transform: "scale(.05)" }, `+${earlier}`)),
      slot && svg("g", { ...classes("end", ...states), transform: `translate(${slot.x} ${slot.y}) scale(${this.isOverview ? 1.15 : 1})` },
        svg("circle", { r: 0.44 }), svg("text", { transform: "scale(.05)" }, `${end}`)),
      drawn,
      ghost && drawTile(ghost.tile, next, faceFor(track), "ghost", better.includes(ghost) && "better", ghost.text === proposed?.text && "proposed"),
    );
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
    const isOrdered = lane.rack && isOpen && yard.length > 1 && !game.isTyped;
    put(lane.heading, html("span", { class: "owner" }, "Yard"),
      html("span", { class: "count" }, lane.pile, plural(yard.length, "tile"), isOrdered && ", top first"));
    if (lane.rack) this.showRack(lane, "Yard", yard, isOpen, () => []);
  }

  showRack({ rack, rackDrawing: drawing }, label, tiles, isOpen, stylesOf) {
    put(drawing, tiles.map((tile, index) =>
      drawTile(isOpen ? tile : null, rackPlace(index, rack.width), this.isOverview && faceFor(rack), ...stylesOf(tile))));
    drawing.setAttribute("aria-label", `${label}: ${isOpen ? tiles.map(tileName).join(", ") : "face down"}`);
  }
}
