// Where the reader is, and the keys, buttons and links that move them.

const board = new Board(byId("board"));
let viewer = new Viewer(null);
let current = allSteps[0];
let autoplay = null;
let addressTimer = null;

function show(step) {
  current = viewer.nearest(step);
  showOnTimeline(current, viewer);
  board.show(current, viewer);
  showMove(current, viewer);
  showHistory(current, viewer);
  showRoundInSheet(current.round);
  // Browsers limit how often the address may change, and a key that is held down is faster.
  addressTimer ??= setTimeout(() => {
    addressTimer = null;
    history.replaceState(null, "", viewer.linkTo(current));
  }, 350);
}

function goTo(step) {
  setAutoplay(false);
  show(step ?? current);
  board.follow();
}

const stepAfter = (count) => viewer.steps[viewer.steps.indexOf(current) + count];

function roundOn() {
  goTo(game.rounds[game.rounds.indexOf(current.round) + 1]?.steps[0] ?? allSteps.at(-1));
}

function roundBack() {
  goTo((stepAfter(-1) ?? current).round.steps[0]);
}

function nextFlag() {
  const flagged = viewer.steps.filter((step) => isFlagged(step, viewer));
  goTo(flagged.find((step) => allSteps.indexOf(step) > allSteps.indexOf(current)) ?? flagged[0]);
}

function setAutoplay(isOn) {
  clearTimeout(autoplay);
  autoplay = null;
  byId("play").setAttribute("aria-pressed", isOn);
  if (!isOn) return;
  autoplay = setTimeout(() => {
    show(stepAfter(1) ?? current);
    board.follow();
    setAutoplay(stepAfter(1) !== undefined);
  }, byId("pace").value * (current.kind === "scored" ? 3 : 1));
}

function toggleAutoplay() {
  if (autoplay === null && !stepAfter(1)) show(allSteps[0]);
  setAutoplay(autoplay === null);
}

function setViewer(seat) {
  viewer = new Viewer(seats.includes(seat) ? seat : null);
  byId("viewer").value = viewer.seat ?? "";
  document.body.classList.toggle("one-seat", viewer.seat !== null);
  buildTimeline(viewer);
  showLists(viewer);
  for (const link of byId("scores").querySelectorAll("a")) {
    link.href = viewer.linkTo({ place: `${link.textContent}:end` });
  }
  show(current);
}

function setNumerals(isOn) {
  byId("numerals").checked = isOn;
  document.body.classList.toggle("numerals", isOn);
  show(current);
}

/** The step that a link names. One that the game does not have gives the nearest before it. */
function findStep(place) {
  const [number, turn = 0] = place.split(":").map((part) => parseInt(part, 10));
  const round = game.rounds.findLast((each) => each.number <= number) ?? game.rounds[0];
  const isEarlier = (step) => round.number < number || !(step.turn > turn);
  if (Number.isNaN(number) || !place.includes(":")) return round.steps[0];
  return allSteps.find((step) => step.place === place) ?? round.steps.findLast(isEarlier) ?? round.steps[0];
}

function openLink(hash) {
  const [place, ...rest] = hash.slice(1).replace(/%3a/i, ":").split("&");
  setAutoplay(false);
  current = findStep(place);
  setViewer(parseInt(new URLSearchParams(rest.join("&")).get("seat"), 10));
}

const KEYS = {
  ArrowLeft: (event) => (event.shiftKey ? roundBack() : goTo(stepAfter(-1))),
  ArrowRight: (event) => (event.shiftKey ? roundOn() : goTo(stepAfter(1))),
  "[": roundBack,
  "]": roundOn,
  Home: () => goTo(allSteps[0]),
  End: () => goTo(allSteps.at(-1)),
  " ": toggleAutoplay,
  m: nextFlag,
  v: () => setViewer((viewer.seat ?? -1) + 1),
  n: () => setNumerals(!byId("numerals").checked),
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const pressesControl = event.key === " " && event.target.matches("button, select, [type=checkbox]");
  if (!action || pressesControl || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
});

addEventListener("click", (event) => {
  // After a click, Space is for autoplay again and does not press the same control.
  if (event.detail > 0) event.target.closest("button, [type=checkbox]")?.blur();
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.replaceState(null, "", viewer.linkTo(current));
  history.pushState(null, "", link.hash);
  openLink(link.hash);
  if (link.closest(".reports")) scrollTo(0, 0);
  board.follow();
});

addEventListener("hashchange", () => openLink(location.hash));
byId("back").onclick = () => goTo(stepAfter(-1));
byId("on").onclick = () => goTo(stepAfter(1));
byId("round-back").onclick = roundBack;
byId("round-on").onclick = roundOn;
byId("caption").onclick = () => byId("move").scrollIntoView();
byId("play").onclick = toggleAutoplay;
byId("slider").oninput = (event) => goTo(viewer.steps[event.target.value]);
byId("viewer").onchange = (event) => setViewer(parseInt(event.target.value, 10));
byId("numerals").onchange = (event) => setNumerals(event.target.checked);

function fitToWindow() {
  board.forgetLayout();
  board.show(current, viewer);
  drawChart(byId("chart"));
}

addEventListener("resize", fitToWindow);
openLink(location.hash);
setNumerals(byId("numerals").checked);
fitToWindow();
board.follow();
