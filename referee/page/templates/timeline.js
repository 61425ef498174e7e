// The slider, with a stretch for each round and a flag for each fault and marked move.

const isFlagged = (step, viewer) => viewer.faultsAt(step).length + viewer.marksAt(step).length > 0;

function buildTimeline(viewer) {
  const { steps } = viewer;
  const share = (index) => `${(100 * index) / Math.max(1, steps.length - 1)}%`;
  byId("slider").max = steps.length - 1;
  put(byId("stretches"), game.rounds.map((round) => {
    const stretch = html("span", {}, `${round.number || ""}`);
    stretch.style.flexGrow = steps.filter((step) => step.round === round).length;
    return stretch;
  }));
  put(byId("flags"), steps.map((step, index) => {
    if (!isFlagged(step, viewer)) return null;
    const [mark] = viewer.marksAt(step);
    const title = `${step.place}: ${mark ? `costs ${costPhrase(mark)}` : "fault"}`;
    const flag = html("a", { class: mark ? "mark" : "fault", href: viewer.linkTo(step), title, tabindex: -1 });
    flag.style.left = share(index);
    return flag;
  }));
}

function showOnTimeline(step, viewer) {
  byId("slider").value = viewer.steps.indexOf(step);
  byId("slider").setAttribute("aria-valuetext", step.place);
  for (const [index, stretch] of [...byId("stretches").children].entries()) {
    stretch.classList.toggle("current", game.rounds[index] === step.round);
  }
  put(byId("caption"), html("span", { class: "place" }, step.place), html("span", {}, summary(step, viewer)));
}
