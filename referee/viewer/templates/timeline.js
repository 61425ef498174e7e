// The slider, with a stretch for each round and a flag for each fault and marked move.

const FLAG_WIDTH = 24; // pixels, as in page.css: the least that a finger can hit

const isFlagged = (step, viewer) => viewer.faultsAt(step).length + viewer.marksAt(step).length > 0;

function buildTimeline(viewer) {
  byId("slider").max = viewer.steps.length - 1;
  put(byId("stretches"), game.rounds.map((round) => {
    const stretch = html("span", {}, `${round.number || ""}`);
    stretch.style.flexGrow = viewer.steps.filter((step) => step.round === round).length;
    return stretch;
  }));
  placeFlags(viewer);
}

/** Faults get a flag first, then the costliest moves. One that would overlap another gets a tick. */
function placeFlags(viewer) {
  const pitch = byId("flags").clientWidth / Math.max(1, viewer.steps.length - 1);
  const taken = [];
  put(byId("flags"), [...viewer.faults, ...viewer.marks].map(({ step, mark }) => {
    const x = pitch * viewer.steps.indexOf(step);
    const kind = mark ? `mark ${mark.grade}` : "fault";
    const title = `${step.place}: ${mark ? `${mark.grade}, costs ${costPhrase(mark)}` : "fault"}`;
    const hasRoom = taken.every((other) => Math.abs(other - x) >= FLAG_WIDTH);
    if (hasRoom) taken.push(x);
    const flag = hasRoom
      ? html("a", { class: kind, href: linkTo(step, viewer), title, tabindex: -1 })
      : html("span", { class: kind });
    flag.style.left = `${x}px`;
    return flag;
  }));
}

function showOnTimeline(step, viewer) {
  byId("slider").value = viewer.steps.indexOf(step);
  byId("slider").setAttribute("aria-valuetext", step.place);
  for (const [index, stretch] of [...byId("stretches").children].entries()) {
    stretch.classList.toggle("current", game.rounds[index] === step.round);
  }
  put(byId("caption"), `${step.place}: `, summary(step, viewer));
}
