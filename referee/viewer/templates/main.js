// Where the reader is, and the keys, buttons and links that move them.

const board = new Board(byId("board"));
let scene = null;
let autoplay = null;

/** Everything on the page is drawn from the scene, so no part can be out of step with another. */
function draw(next) {
  const focused = document.activeElement;
  const isNewViewer = next.viewer !== scene?.viewer;
  const isNewStep = next.step !== scene?.step;
  scene = next;
  const { step, viewer } = scene;
  byId("viewer").value = viewer.seat ?? "";
  byId("numerals").checked = viewer.hasNumerals;
  document.body.classList.toggle("one-seat", viewer.seat !== null);
  document.body.classList.toggle("numerals", viewer.hasNumerals);
  if (isNewViewer) {
    buildTimeline(viewer);
    showLists(viewer);
  }
  showOnTimeline(step, viewer);
  showMove(scene);
  showHistory(step, viewer);
  showRoundInSheet(step.round);
  if (isNewStep || isNewViewer) for (const id of ["side", "move", "history"]) byId(id).scrollTop = 0;
  board.show(scene);
  if (focused && !focused.isConnected) (byId(focused.id || "move") ?? byId("move")).focus({ preventScroll: true });
}

function show(step, viewer = scene.viewer, options = {}) {
  byId("notice").hidden = true;
  draw(sceneOf(viewer.nearest(step), viewer, options));
  setAddress(linkTo(scene.step, viewer, scene.isBefore));
}

/** The table, the card and the controls fill the window at the top of the page. */
const returnToTable = () => scrollTo(0, 0);

function goTo(step, options = {}) {
  setAutoplay(false);
  show(step ?? scene.step, scene.viewer, options);
  returnToTable();
}

function stepAfter(count) {
  const { steps } = scene.viewer;
  return steps[steps.indexOf(scene.step) + count];
}

function roundOn() {
  goTo(game.rounds[game.rounds.indexOf(scene.step.round) + 1]?.steps[0] ?? allSteps.at(-1));
}

function roundBack() {
  goTo((stepAfter(-1) ?? scene.step).round.steps[0]);
}

function nextFlag() {
  const flagged = scene.viewer.steps.filter((step) => isFlagged(step, scene.viewer));
  goTo(flagged.find((step) => allSteps.indexOf(step) > allSteps.indexOf(scene.step)) ?? flagged[0]);
}

/** It leaves the window alone, so that the reader can look at the scores meanwhile. */
function setAutoplay(isOn) {
  clearTimeout(autoplay);
  autoplay = null;
  byId("play").setAttribute("aria-pressed", isOn);
  byId("caption").setAttribute("aria-live", isOn ? "off" : "polite");
  if (!isOn) return;
  autoplay = setTimeout(() => {
    show(stepAfter(1) ?? scene.step);
    setAutoplay(stepAfter(1) !== undefined);
  }, byId("pace").value * (scene.step.kind === "scored" ? 3 : 1));
}

function toggleAutoplay() {
  const isStarting = autoplay === null;
  goTo(isStarting && !stepAfter(1) ? allSteps[0] : scene.step);
  setAutoplay(isStarting);
}

function setViewer(seat, hasNumerals) {
  show(scene.step, new Viewer(seat, hasNumerals), { isBefore: scene.isBefore });
  returnToTable();
}

const setSeat = (seat) => setViewer(seat, scene.viewer.hasNumerals);
const toggleNumerals = () => setViewer(scene.viewer.seat, !scene.viewer.hasNumerals);
const toggleBefore = () => goTo(scene.step, { isBefore: !scene.isBefore });

/** The address stays as it was given, so that a link with a problem has its notice on a reload too. */
function openLink(hash) {
  const { step, viewer, isBefore, problems } = readLink(hash);
  setAutoplay(false);
  setAddress(null);
  put(byId("notice"), `${problems.join(" ")} The hands are hidden; choose a view from the menu to see them.`);
  byId("notice").hidden = problems.length === 0;
  draw(sceneOf(step, viewer, { isBefore }));
  returnToTable();
}

const KEYS = {
  ArrowLeft: (event) => (event.shiftKey ? roundBack() : goTo(stepAfter(-1))),
  ArrowRight: (event) => (event.shiftKey ? roundOn() : goTo(stepAfter(1))),
  "[": roundBack,
  "]": roundOn,
  Home: () => goTo(allSteps[0]),
  End: () => goTo(allSteps.at(-1)),
  " ": toggleAutoplay,
  b: toggleBefore,
  m: nextFlag,
  v: () => setSeat(game.seat ?? (scene.viewer.seat === NOBODY ? 0 : (seats[(scene.viewer.seat ?? -1) + 1] ?? null))),
  n: toggleNumerals,
};

// Space presses a button that was reached with Tab. After a click it is still for autoplay.
let isTabbing = true;
addEventListener("pointerdown", () => (isTabbing = false));

function belongsToTarget({ key, target }) {
  if (key === " ") return isTabbing && target.matches("button, summary, [type=checkbox]");
  return key.startsWith("Arrow") && target.matches(".scrolls") && target.scrollWidth > target.clientWidth;
}

addEventListener("keydown", (event) => {
  isTabbing ||= event.key === "Tab";
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!action || belongsToTarget(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
});

/** A link within the page adds nothing to the history, so Back leaves the page. */
function followLink(link) {
  const { step, isBefore } = readLink(link.hash);
  if (!byId("move").contains(link)) byId("move").focus({ preventScroll: true });
  goTo(step, { isBefore });
}

function jumpTo(section) {
  section.scrollIntoView();
  section.focus({ preventScroll: true });
}

addEventListener("click", (event) => {
  const control = event.target.closest("a[href^='#'], button");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.hash) followLink(control);
  else if (control.dataset.move) goTo(scene.step, { isBefore: true, tried: control.dataset.move });
  else if (control.dataset.section) jumpTo(byId(control.dataset.section));
  else if (control.id === "before") toggleBefore();
  else if (control.id === "copy") copyLink(byId("link"), control);
});

byId("back").onclick = () => goTo(stepAfter(-1));
byId("on").onclick = () => goTo(stepAfter(1));
byId("round-back").onclick = roundBack;
byId("round-on").onclick = roundOn;
byId("play").onclick = toggleAutoplay;
byId("slider").oninput = (event) => goTo(scene.viewer.steps[event.target.value]);
byId("viewer").onchange = (event) => setSeat(VIEWS[event.target.selectedIndex]);
byId("numerals").onchange = toggleNumerals;

history.scrollRestoration = "manual";
addEventListener("hashchange", (event) => openLink(new URL(event.newURL).hash));
addEventListener("pagehide", () => setAutoplay(false));
openLink(location.hash);
drawChart(byId("chart"));

// The table's room also changes without the window's, as when a notice comes or goes.
new ResizeObserver(() => board.show(scene)).observe(byId("felt"));
addEventListener("resize", () => {
  placeFlags(scene.viewer);
  drawChart(byId("chart"));
});
