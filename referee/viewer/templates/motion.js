// Tiles on their way. The table is always drawn as it ends up, and a tile is then only shown
// arriving, so a step that interrupts another cannot leave a wrong picture.

const FLIGHT = { duration: 380, easing: "cubic-bezier(.3, 0, .1, 1)" };

const matrixOf = (node) => DOMMatrix.fromMatrix(node.getScreenCTM());
const faceOf = (node) => tileName(readTile(node.dataset.tile));
const facesIn = (element) => [...element.querySelectorAll("[data-tile]:not(.ghost)")];

/** Whether a reader who wants motion has gone one move on or back, as opposed to jumping. */
function isStepping(from, to) {
  if (!from || from.viewer !== to.viewer || matchMedia("(prefers-reduced-motion: reduce)").matches) return false;
  return Math.abs(to.viewer.steps.indexOf(to.step) - to.viewer.steps.indexOf(from.step)) <= 1;
}

function originOf(element) {
  const { x, y } = element.getBoundingClientRect();
  return new DOMMatrix().translate(x, y);
}

/** Where each tile that lies face up is within an element. One with its low end first is turned round. */
function spotsIn(element) {
  const inward = originOf(element).inverse();
  return new Map(facesIn(element).map((node) => [faceOf(node), inward.multiply(matrixOf(node)).rotate(turnOf(node))]));
}

const turnOf = (node) => (!node.dataset.tile || node.dataset.tile === faceOf(node) ? 0 : 180);

/** Shows a tile coming from a spot on the screen. */
function fly(node, spot) {
  const [from, to] = [spot.rotate(turnOf(node)), matrixOf(node)];
  if (Math.hypot(from.e - to.e, from.f - to.f) < 1) return;
  const inward = matrixOf(node.parentNode).inverse();
  node.animate({ transform: [from, to].map((matrix) => `${inward.multiply(matrix)}`) }, FLIGHT);
}
