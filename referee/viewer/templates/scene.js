// What is on show: a step as one viewer sees it, just after its move or just before.

const isAction = (step) => step.seat !== null && step.kind !== "start";

/** `tried` is a legal move that the reader has picked, to see where it would go. */
function sceneOf(step, viewer, { isBefore = false, tried = null } = {}) {
  isBefore &&= isAction(step);
  const better = viewer.marksAt(step).map((mark) => readMove(mark.better));
  const proposed = isBefore ? readMove(tried ?? chosenAt(step)) : null;
  // A train's end has room for one tile, so the better move gives way to the one that is on show.
  const taken = isBefore ? proposed : step;
  const ghosts = better.filter((move) => move.train !== taken.train || move.text === tried);
  return {
    step,
    viewer,
    isBefore,
    tried,
    table: isBefore ? tableAfter(step.round.steps[step.index - 1]) : viewer.tableAfter(step),
    /** The moves to point out on the table. */
    legal: isBefore ? viewer.legalAt(step).map(readMove) : [],
    better,
    proposed,
    /** Tiles that are drawn at the end of a train without having been played there. */
    ghosts: [...ghosts, proposed].filter((move) => move?.tile),
    /** The ranks are shown with the last scores. */
    isResult: step === allSteps.at(-1) && game.ranks.length > 0,
  };
}

/** Seats that have forfeited by now. A seat learns of the others' only from the result. */
function forfeitsIn({ step, viewer, isResult }) {
  const forfeits = allSteps.slice(0, allSteps.indexOf(step) + 1).flatMap((each) => each.forfeits ?? []);
  return isResult ? game.forfeits : forfeits.filter((seat) => viewer.knows(seat));
}

/** Seats to show in gold: the game's winners at its end, and a round's when it is scored. */
function winnersIn(scene) {
  if (scene.isResult) return game.winners;
  const winners = scene.step.kind === "scored" ? scene.step.round.result.winners : [];
  return winners.filter((seat) => !forfeitsIn(scene).includes(seat));
}
