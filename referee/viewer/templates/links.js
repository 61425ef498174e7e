// Links into the page. The address holds all that is shown: `#3:17.2&seat=1&before&numbers`.

const linkTo = (step, viewer, isBefore = false) => linkToPlace(step.place, viewer, isBefore);

function linkToPlace(place, viewer, isBefore = false) {
  const seat = viewer.seat !== null && `seat=${viewer.seat}`;
  return `#${[place, seat, isBefore && "before", viewer.hasNumerals && "numbers"].filter(Boolean).join("&")}`;
}

/** The step at a place, which is spelled as for `replay --at --seat`. If there is none, the nearest before. */
function findStep(place, viewer) {
  const found = /^(\d+)(?::(?:(\d+)(?:\.(\d+))?|(deal|start|end|stop)))?$/.exec(place);
  if (!found) return { step: allSteps[0], isExact: place === "" };
  const [number, turn, action] = [found[1], found[2] ?? 0, found[3] ?? 1].map(Number);
  const round = game.rounds.findLast((each) => each.number <= number);
  if (round?.number !== number) return { step: round?.steps.at(-1) ?? allSteps[0], isExact: false };
  const name = found[4] ?? (found[2] === undefined ? "deal" : `${turn}${action === 1 ? "" : `.${action}`}`);
  const last = round.steps.at(-1);
  // A round with no hunt has no turn 0, and one that stops short has no scores.
  const aliases = { deal: round.steps[0], 0: round.steps[0], end: last };
  if (last.kind === "stopped") aliases[last.turn] = last;
  const step = viewer.steps.find((each) => each.place === `${number}:${name}`) ?? aliases[name];
  if (step) return { step, isExact: true };
  return { step: round.steps.findLast((each) => each.turn <= turn) ?? round.steps[0], isExact: false };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** What a link asks for. One with a problem shows no hands, since it may be meant for one seat. */
function readLink(hash) {
  const parts = decoded(hash.slice(1)).trim().toLowerCase().split("&");
  const place = parts[0].startsWith("seat=") ? "" : parts.shift();
  const quoted = (text) => `“${text.length > 24 ? `${text.slice(0, 24)}…` : text}”`;
  const problems = [];
  let seat = null;
  for (const part of new Set(parts)) {
    if (["", "before", "numbers"].includes(part)) continue;
    if (!part.startsWith("seat=") || seat !== null) {
      problems.push(`The link’s ${quoted(part)} is not understood.`);
      continue;
    }
    const value = part.slice("seat=".length);
    seat = /^\d+$/.test(value) ? Number(value) : value;
    const known = game.seat === null ? `they go from 0 to ${seats.at(-1)}` : `this is the page of seat ${game.seat}`;
    if (!VIEWS.includes(seat)) problems.push(`There is no seat ${quoted(value)}: ${known}.`);
  }
  const meant = new Viewer(problems.length > 0 ? NOBODY : (seat ?? game.seat), parts.includes("numbers"));
  const found = findStep(place, meant);
  const viewer = found.isExact ? meant : new Viewer(NOBODY, meant.hasNumerals);
  const step = viewer.nearest(meant.nearest(found.step));
  const lack = meant.seat === null ? "This game has" : "That view has";
  if (!found.isExact) problems.unshift(`${lack} no move ${quoted(place)}, so it is shown at ${step.place}.`);
  return { step, viewer, isBefore: parts.includes("before"), problems };
}

/** By the copy command, since a page that is served over plain http has no `navigator.clipboard`. */
function copyLink(link, button) {
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", link.href);
    event.preventDefault();
  };
  // Safari copies only when something is selected.
  getSelection().selectAllChildren(link);
  put(button, document.execCommand("copy") ? "Copied" : "Not copied");
  getSelection().removeAllRanges();
  document.oncopy = null;
}

let addressTimer = null;
let addressDue = null;

/** Browsers limit how often the address may change, and a key that is held down is faster. */
function setAddress(link) {
  addressDue = link;
  if (addressTimer !== null || link === null) return;
  history.replaceState(null, "", link);
  addressDue = null;
  addressTimer = setTimeout(() => {
    addressTimer = null;
    setAddress(addressDue);
  }, 350);
}
