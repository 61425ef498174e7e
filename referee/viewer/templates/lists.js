// The lists to jump from: the round so far, the faults, the costliest moves and the score sheet.

function stepLink(step, viewer, content, attributes = {}) {
  const place = html("span", { class: "place" }, step.place);
  return html("li", {}, html("a", { href: linkTo(step, viewer), ...attributes }, place, content));
}

/** The latest step comes first. Later ones are left out, since they would give tiles away. */
function showHistory(current, viewer) {
  const steps = viewer.steps.filter((step) => step.round === current.round && step.index <= current.index);
  // The arrow keys reach every step, so Tab need not.
  put(byId("history"), steps.reverse().map((step) =>
    stepLink(step, viewer, html("span", {}, summary(step, viewer)), { tabindex: -1 })));
}

function faultRow({ step, fault }, viewer) {
  return stepLink(step, viewer, html("span", {},
    nameOf(fault.seat), ` ${fault.reason}`, html("span", { class: "tag fault" }, fault.kind),
    step.forfeits?.includes(fault.seat) && forfeitTag()));
}

function markRow({ step, mark }, viewer) {
  const cost = html("span", classes("cost", "grade", mark.grade), mark.cost);
  cost.style.setProperty("--share", `${(100 * mark.cost) / viewer.marks[0].mark.cost}%`);
  return stepLink(step, viewer, [cost, html("span", {}, gradeName(mark), " ", sentence(step, viewer), ". ", advice(mark, step.seat))]);
}

function showLists(viewer) {
  for (const [id, entries, row] of [["faults", viewer.faults, faultRow], ["marks", viewer.marks, markRow]]) {
    put(byId(id).querySelector("ol"), entries.map((entry) => row(entry, viewer)));
    byId(id).hidden = byId(`to-${id}`).hidden = entries.length === 0;
    put(byId(`to-${id}`).querySelector("span"), `${entries.length}`);
  }
  for (const link of byId("scores").querySelectorAll("a")) {
    link.href = linkToPlace(`${link.textContent}:end`, viewer);
  }
}

function showRoundInSheet(round) {
  for (const row of byId("scores").tBodies[0].rows) {
    row.classList.toggle("current", Number(row.dataset.round) === round.number);
  }
}
