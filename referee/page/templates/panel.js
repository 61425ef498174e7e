// The text beside and below the table: this move, the round so far, and the lists to jump from.

function showMove(step, viewer) {
  const link = html("a", { href: viewer.linkTo(step), title: "A link to this move" }, `#${step.place}`);
  const turn = step.seat !== null && step.turn > 0 && `, turn ${step.turn}`;
  const forfeits = (step.forfeits ?? []).filter((seat) => viewer.knows(seat));
  const isResult = step === allSteps.at(-1) && step.kind === "scored" && game.rounds.length > 1;
  put(
    byId("move"),
    html("h2", {}, roundTitle(step.round), turn, link),
    html("p", { class: "sentence" }, sentence(step, viewer)),
    isResult && html("p", { class: "sentence" }, gameResult()),
    step.kind === "scored" && standings(step.round.result),
    step.seat !== null && openDoubles(tableAfter(step).doubles),
    viewer.marksAt(step).map(markReport),
    viewer.faultsAt(step).map(faultReport),
    forfeits.map((seat) => html("p", { class: "remark fault" }, nameOf(seat), " forfeits.")),
    viewer.knows(step.seat) && choices(step),
    output((step.notes ?? []).filter(([seat]) => viewer.knows(seat)), step),
  );
}

function standings({ scores, totals }) {
  const order = [...seats].sort((a, b) => totals[a] - totals[b]);
  const row = (tag, ...cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("table", { class: "standings" }, row("th", "", "Round", "Total"),
    order.map((seat) => row("td", nameOf(seat), `+${scores[seat]}`, `${totals[seat]}`)));
}

function openDoubles(trains) {
  return trains.length > 0 && html("p", { class: "remark double" },
    "A double is uncovered on ", joined(trains.map((train) => trainPhrase(train)), ", and on "), ".");
}

function moveChip(text, ...styles) {
  const attributes = { ...classes("chip", ...styles), "data-move": text };
  if (text === "end") return html("li", attributes, "end the chain");
  return html("li", attributes, inlineTile(readMove(text).tile), text);
}

function choices(step) {
  if (!step.legal) return step.kind === "played" && html("p", { class: "aside" }, "The only legal move.");
  const chosen = step.what || "end";
  const better = (step.marks ?? []).map((mark) => mark.better);
  const legal = words(step.legal);
  return [
    html("p", { class: "aside" },
      step.fallback ? "The referee’s fallback chose" : "Chosen", ` from ${plural(legal.length, "legal move")}`,
      step.asked && ` (question ${step.asked[0]}, ${duration(step.asked[1])})`),
    html("ul", { class: "chips" },
      legal.map((move) => moveChip(move, move === chosen && "chosen", better.includes(move) && "better"))),
  ];
}

function markReport(mark) {
  return html("p", { class: "remark mark" }, code(mark.better), ` was better, by ${costPhrase(mark)}.`);
}

function labelledLines(lines) {
  return html("dl", { class: "lines" }, lines.map(([label, text]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, text))));
}

function faultReport(fault) {
  const evidence = [["sent", fault.sent], ["got", fault.got], ["hint", fault.hint], ["stderr", fault.stderr.join("\n")]];
  return html("div", { class: "remark fault" },
    html("p", {}, html("strong", {}, `Fault (${fault.kind}): `), nameOf(fault.seat), ` ${fault.reason}`),
    labelledLines(evidence.filter(([, text]) => text)));
}

function output(notes, step) {
  return [...new Set(notes.map(([seat]) => seat))].map((speaker) => html("div", { class: "remark output" },
    speaker !== step.seat && nameOf(speaker),
    labelledLines(notes.filter(([seat]) => seat === speaker).map(([, kind, text]) => [kind, text]))));
}

function stepLink(step, viewer, ...content) {
  const place = html("span", { class: "place" }, step.place);
  return html("li", {}, html("a", { href: viewer.linkTo(step) }, place, html("span", {}, content)));
}

/** The latest step comes first. Later ones are left out, since they would give tiles away. */
function showHistory(current, viewer) {
  const steps = viewer.steps.filter((step) => step.round === current.round && step.index <= current.index);
  put(byId("history"), steps.reverse().map((step) => stepLink(step, viewer, summary(step, viewer))));
}

function showLists(viewer) {
  const showList = (id, itemsAt) => {
    const items = viewer.steps.flatMap(itemsAt);
    put(byId(id).querySelector("ol"), items);
    byId(id).hidden = items.length === 0;
  };
  showList("faults", (step) => viewer.faultsAt(step).map((fault) =>
    stepLink(step, viewer, nameOf(fault.seat), ` ${fault.reason}`, html("span", { class: "tag fault" }, fault.kind))));
  showList("marks", (step) => viewer.marksAt(step).map((mark) =>
    stepLink(step, viewer, nameOf(step.seat), " played ", code(step.what || "end"), "; ", code(mark.better),
      ` was better, by ${costPhrase(mark)}`)));
}

function showRoundInSheet(round) {
  for (const row of byId("scores").tBodies[0].rows) {
    row.classList.toggle("current", Number(row.dataset.round) === round.number);
  }
}
