// What happened at a step, in words.

const CONSEQUENCES = {
  marked: "marks the train",
  unmarked: "takes the marker off",
  lasttile: "has one tile left",
};

const nameOf = (seat) => html("bdi", { ...classes("name", "who", trainClass(seat)), title: game.names[seat] }, distinctName(seat));
const code = (text) => html("b", { class: "unbroken" }, text);
const forfeitTag = () => html("span", { class: "tag fault" }, "forfeited");
const signed = (number) => (number < 0 ? `${number}` : `+${number}`);
const joined = (parts, joint) => parts.flatMap((part, index) => (index ? [joint, part] : [part]));

function roundTitle({ number }) {
  if (number === 0) return "Before the deal";
  return game.isTyped ? `Round ${number}` : `Round ${number} of ${game.roundsDue}`;
}

function trainPhrase(train, seat) {
  if (train === MEXICAN) return "the Mexican train";
  return train === seat ? "their own train" : [html("span", { class: "unbroken" }, nameOf(train), "’s"), " train"];
}

function movePhrase({ text, tile, train }, seat) {
  if (!tile) return text === "end" ? "end the turn" : text;
  return ["play ", code(tile.join("-")), " on ", trainPhrase(train, seat)];
}

const gradeName = ({ grade }, ...styles) => html("strong", classes(grade, ...styles), `${grade[0].toUpperCase()}${grade.slice(1)}.`);

function advice(mark, seat) {
  return ["It was better to ", movePhrase(readMove(mark.better), seat), ", by ", html("span", { class: "unbroken" }, `${costPhrase(mark)}.`)];
}

/** `owner` is the seat whose train is called their own. */
function deed(step, viewer, owner) {
  switch (step.kind) {
    case "start":
      return game.engineIsDealt ? "lays the engine and starts" : "starts";
    case "played":
      return ["plays ", code(step.tile.join("-")), " on ", trainPhrase(step.train, owner)];
    case "drew":
      return viewer.knows(step.seat) ? ["draws ", code(step.what)] : "draws a tile";
    case "passed":
      return "passes";
    case "declined":
      return "chooses not to play";
    default:
      return "ends the turn";
  }
}

function outcome({ end, winners }, forfeits) {
  const names = joined(winners.map((seat) => [nameOf(seat), forfeits.includes(seat) && " (forfeited)"]), " and ");
  const isShared = winners.length > 1;
  if (end === "out") return [names, isShared ? " go out and win the round" : " goes out and wins the round"];
  const cause = end === "stalled" ? "The round is stalled. " : "The yard is empty. ";
  return [cause, names, isShared ? " win it" : " wins it", " with the lowest score"];
}

function sentence(step, viewer, forfeits = []) {
  const { round } = step;
  if (step.kind === "dealt") return [`Round ${round.number} is dealt. The engine is `, code(`${round.engine}-${round.engine}`)];
  if (step.kind === "scored") return outcome(round.result, forfeits);
  if (step.kind === "stopped") return game.ending;
  const isFallback = viewer.isFallback(step);
  const choice = step.declined && step.kind !== "declined" && viewer.knows(step.seat) && `chooses not to play${step.then ? "," : " and"} `;
  const deeds = joined([deed(step, viewer, isFallback ? null : step.seat), ...(step.then ?? []).map((kind) => (isFallback && kind === "lasttile" ? "leaves one tile" : CONSEQUENCES[kind]))], " and ");
  return isFallback ? ["The referee, for ", nameOf(step.seat), ", ", deeds] : [nameOf(step.seat), " ", choice, deeds];
}

/** The sentence, with a tag for a fault or a mark. */
function summary(step, viewer) {
  return [
    sentence(step, viewer),
    viewer.faultsAt(step).length > 0 && html("span", { class: "tag fault" }, "fault"),
    viewer.marksAt(step).map((mark) => html("span", classes("tag", "mark", mark.grade), `${mark.grade} ${mark.cost}`)),
  ];
}

function gameResult() {
  const names = (some) => joined(some.map(nameOf), " and ");
  if (game.winners.length === 0) return "Every seat forfeited, so nobody wins.";
  return [
    names(game.winners), game.winners.length > 1 ? " share the game." : " wins the game.",
    game.forfeits.length > 0 && html("small", {}, " A seat that forfeited ranks below the rest, whatever its total."),
  ];
}

const costPhrase = (mark) => `${mark.cost} ± ${mark.error} points`;

function duration(microseconds) {
  if (microseconds >= 1e6) return `${(microseconds / 1e6).toFixed(2)} s`;
  return `${(microseconds / 1000).toFixed(microseconds < 1e4 ? 2 : 0)} ms`;
}
