// The card that tells of the move on show.

function showMove(scene) {
  const { step, viewer } = scene;
  const address = linkTo(step, viewer, scene.isBefore);
  const link = html("a", { id: "link", href: address, tabindex: -1 }, address);
  const copy = html("button", { id: "copy", class: "plain", "aria-live": "polite", title: "A link to this move, in this view" }, "Copy link");
  const turn = step.seat !== null && step.turn > 0 && `, turn ${step.turn}`;
  put(
    byId("move"),
    html("h2", {}, html("span", {}, turn ? [`Round ${step.round.number}`, turn] : roundTitle(step.round)), link, copy),
    scene.isResult && html("p", { class: "sentence result" }, gameResult()),
    html("p", { class: scene.isResult ? "aside" : "sentence" },
      scene.isBefore && "Before ", sentence(step, viewer, forfeitsIn(scene))),
    step.kind === "scored" && standings(scene),
    viewer.faults.map((entry, index) => entry.step === step && faultReport(viewer, index)),
    viewer.marks.map((entry, index) => entry.step === step && markReport(viewer, index)),
    explanations(scene),
    isAction(step) && choices(scene),
    isAction(step) && openDoubles(scene.table.doubles),
    isAction(step) && step.asked && viewer.knows(step.seat) && timing(step.asked),
    output((step.notes ?? []).filter(([seat]) => viewer.knows(seat) && viewer.knows(step.seat ?? seat)), step),
  );
}

function standings(scene) {
  const { scores, totals } = scene.step.round.result;
  const keys = scene.isResult ? game.ranks : totals;
  const [forfeits, winners] = [forfeitsIn(scene), winnersIn(scene)];
  const heading = (text) => html("th", { scope: "col" }, text);
  return html("table", { class: "standings" },
    html("tr", {}, [scene.isResult ? "Rank" : "Player", "Round", "Total"].map(heading)),
    [...seats].sort((a, b) => keys[a] - keys[b]).map((seat) => html("tr", classes(winners.includes(seat) && "won"),
      html("td", {}, scene.isResult && `${game.ranks[seat]}. `, nameOf(seat), forfeits.includes(seat) && forfeitTag()),
      html("td", {}, signed(scores[seat])),
      html("td", {}, `${totals[seat]}`))));
}

/** The rules behind what has just happened, in the engine's words. */
function explanations({ step, viewer }) {
  const [{ steps }, table] = [step.round, viewer.tableAfter(step)];
  const isHunt = (each) => each?.kind === "drew" && each.turn === 0;
  const isPlay = isAction(step) && step.turn > 0;
  const opens = isPlay && !table.isMexicanClosed && tableAfter(steps[step.index - 1]).isMexicanClosed;
  const explain = (title, text) => html("p", { class: "remark explanation" }, title && html("strong", {}, title), " ", text);
  const houseRules = byId("house-rules").children.length > 0;
  return [
    isHunt(step.kind === "dealt" ? steps[1] : step) && explain("A hunt for the engine.", game.asides.hunt),
    (step.then ?? []).map((kind) => kind in game.asides && explain(null, game.asides[kind])),
    isPlay && table.isMexicanClosed && explain("The Mexican train is closed.", game.asides.closed),
    opens && explain("The Mexican train opens after this move."),
    step === viewer.steps[0] && houseRules && html("button", { class: "plain", "data-section": "rules" }, "House rules are in force: read them"),
  ];
}

/** The fold stays as the reader left it, from move to move. */
let isTimingOpen = false;

function timing([question, charged]) {
  const fold = html("details", { id: "timing", class: "aside" },
    html("summary", { id: "timing-fold" }, "The question and its time"), `Question ${question}, charged ${duration(charged)}`);
  fold.open = isTimingOpen;
  fold.onclick = (event) => (isTimingOpen = fold.open !== event.target.matches("summary"));
  return fold;
}

function openDoubles(trains) {
  return trains.length > 0 && html("p", { class: "remark double" },
    "A double is uncovered on ", joined(trains.map((train) => trainPhrase(train)), ", and on "), ".");
}

/** A button that tries a legal move on the table. */
function moveChip(move, { step, better, tried }) {
  const isBetter = better.some((each) => each.text === move.text);
  const isChosen = move.text === chosenAt(step);
  const label = html("span", {}, movePhrase(move, step.seat), isChosen && ", chosen", isBetter && ", better");
  const attributes = {
    ...classes("chip", isChosen && "chosen", isBetter && "better"),
    id: `try-${move.text}`,
    "data-move": move.text,
    "aria-pressed": move.text === tried,
    "aria-label": label.textContent,
    title: `${label.textContent} (${move.text})`,
  };
  return html("button", attributes, move.tile ? [inlineTile(move.tile), move.tile.join("-")] : movePhrase(move));
}

/** The legal moves, after the badge of their train, and the switch to the position that they were made in. */
function choices(scene) {
  const { step, viewer, isBefore } = scene;
  const legal = viewer.legalAt(step).map(readMove);
  const chooser = step.fallback ? "The referee’s fallback chose" : "Chosen";
  const account = legal.length > 1 ? `${chooser} from ${legal.length} legal moves` : "The only legal move";
  return [
    html("div", { class: "choice" },
      html("p", { class: "aside" }, legal.length > 0 && account),
      html("button", { id: "before", "aria-pressed": isBefore, title: "The table before this move (B)" }, "Before")),
    (legal.length > 1 || isBefore) && html("div", { class: "chips" },
      [...new Set(legal.map((move) => move.train))].map((train) => html("div", {},
        train !== undefined && badge(train),
        legal.filter((move) => move.train === train).map((move) => moveChip(move, scene))))),
  ];
}

/** Links to the entries on either side of one, so that a list can be gone through from the card. */
function pager(name, entries, index, viewer, title) {
  const link = (id, text, label, entry) => entry &&
    html("a", { id: `${name}-${id}`, href: linkTo(entry.step, viewer), "aria-label": label }, text);
  const isElsewhere = (entry) => entry.step !== entries[index].step;
  return html("p", { class: "pager" },
    html("span", { class: "aside" }, title),
    link("back", "‹ Previous", `Previous ${name}`, entries.slice(0, index).findLast(isElsewhere)),
    link("on", "Next ›", `Next ${name}`, entries.slice(index).find(isElsewhere)));
}

function markReport(viewer, index) {
  const { step, mark } = viewer.marks[index];
  return html("div", classes("remark", "mark", mark.grade),
    html("p", {}, gradeName(mark, "grade"), " ", advice(mark, step.seat)),
    pager("mistake", viewer.marks, index, viewer, `No. ${index + 1} of ${viewer.marks.length} by cost`));
}

const WRITERS = {
  sent: "The referee sent",
  got: "The bot wrote",
  hint: "The referee’s hint",
  stderr: "The bot’s standard error",
  info: "The bot’s info",
  stdout: "The bot’s standard output",
  ignored: "The bot’s answer to no open question",
  restart: "The referee, on restarting the bot",
  dropped: "The referee left out",
  time: "The time",
  cpu: "The bot’s use of the processor",
  games: "Earlier games",
};

/** Lines under the name of whoever wrote them. A run of one kind shares its label. */
function labelledLines(lines) {
  return lines.length > 0 && html("dl", { class: "lines" }, lines.map(([kind, text], index) => [
    kind !== lines[index - 1]?.[0] && html("dt", {}, WRITERS[kind] ?? kind),
    html("dd", {}, text),
  ]));
}

function faultReport(viewer, index) {
  const { step, fault } = viewer.faults[index];
  const evidence = { sent: fault.sent, got: fault.got, stderr: fault.stderr.join("\n"), hint: fault.hint };
  return html("div", { class: "remark fault" },
    html("p", {}, html("strong", {}, `Fault (${fault.kind}).`), " The referee found that ", nameOf(fault.seat), ` ${fault.reason}`),
    step.forfeits?.includes(fault.seat) && html("p", {}, nameOf(fault.seat), " forfeits the game."),
    labelledLines([...Object.entries(evidence).filter(([, text]) => text), ...fault.account]),
    viewer.faults.length > 1 && pager("fault", viewer.faults, index, viewer, `Fault ${index + 1} of ${viewer.faults.length}`));
}

function output(notes, step) {
  return [...new Set(notes.map(([seat]) => seat))].map((speaker) => html("div", { class: "remark output" },
    speaker !== step.seat && nameOf(speaker),
    labelledLines(notes.filter(([seat]) => seat === speaker).map(([, kind, text]) => [kind, text]))));
}
