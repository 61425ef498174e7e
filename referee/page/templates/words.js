// What happened at a step, in words.

const CONSEQUENCES = {
  marked: "marks the train",
  unmarked: "takes the marker off",
  lasttile: "has one tile left",
};

const nameOf = (seat) => html("bdi", classes("name", "who", trainClass(seat)), game.names[seat]);
const code = (text) => html("b", { class: "unbroken" }, text);
const joined = (parts, joint) => parts.flatMap((part, index) => (index ? [joint, part] : [part]));

function roundTitle({ number }) {
  if (number === 0) return "Before the deal";
  return game.isTyped ? `Round ${number}` : `Round ${number} of ${game.roundsDue}`;
}

function trainPhrase(train, seat) {
  if (train === MEXICAN) return "the Mexican train";
  return train === seat ? "own train" : [html("span", { class: "unbroken" }, nameOf(train), "’s"), " train"];
}

function deed(step, viewer) {
  switch (step.kind) {
    case "start":
      return game.engineIsDealt ? "lays the engine and starts" : "starts";
    case "played":
      return ["plays ", code(step.tile.join("-")), " on ", trainPhrase(step.train, step.seat)];
    case "drew":
      return viewer.knows(step.seat) ? ["draws ", code(step.what)] : "draws a tile";
    case "passed":
      return "cannot play";
    default:
      return "ends the chain";
  }
}

function outcome({ end, winners }) {
  const names = joined(winners.map(nameOf), " and ");
  const isShared = winners.length > 1;
  if (end === "out") return [names, isShared ? " go out and win the round" : " goes out and wins the round"];
  const cause = end === "stalled" ? "The round is stalled. " : "The yard is empty. ";
  return [cause, names, isShared ? " win it" : " wins it", " with the fewest pips"];
}

function sentence(step, viewer) {
  const { round } = step;
  if (step.kind === "dealt") return [`Round ${round.number} is dealt. The engine is `, code(`${round.engine}-${round.engine}`)];
  if (step.kind === "scored") return outcome(round.result);
  if (step.kind === "stopped") return game.ending;
  const deeds = [deed(step, viewer), ...(step.then ?? []).map((kind) => CONSEQUENCES[kind])];
  return [nameOf(step.seat), " ", joined(deeds, " and ")];
}

/** The sentence, with a tag for a fault or a mark. */
function summary(step, viewer) {
  return [
    sentence(step, viewer),
    viewer.faultsAt(step).length > 0 && html("span", { class: "tag fault" }, "fault"),
    viewer.marksAt(step).map((mark) => html("span", { class: "tag mark" }, `costs ${mark.cost}`)),
  ];
}

function gameResult() {
  const verb = game.winners.length > 1 ? " share the game." : " wins the game.";
  return [joined(game.winners.map(nameOf), " and "), verb];
}

const costPhrase = (mark) => `${mark.cost} ± ${mark.error} points`;

function duration(microseconds) {
  if (microseconds >= 1e6) return `${(microseconds / 1e6).toFixed(2)} s`;
  return `${(microseconds / 1000).toFixed(microseconds < 1e4 ? 2 : 0)} ms`;
}
