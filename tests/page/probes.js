// What the tests read from a page. They look only at what is drawn, never at the page's variables.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const place = () => document.querySelector("#link").textContent.split("&")[0];
  const tilesIn = (selector, lane) => all(`${selector} .tile:not(.ghost)`, lane).map((tile) => tile.dataset.tile ?? "?");
  /** Firefox counts a shape's outline in its box and Chromium does not, so shapes are measured here. */
  function boxOf(node) {
    if (!node.matches("rect, circle")) return node.getBoundingClientRect();
    const { x, y, width, height } = node.getBBox();
    const [a, b] = [[x, y], [x + width, y + height]].map((at) => new DOMPoint(...at).matrixTransform(node.getScreenCTM()));
    return new DOMRect(Math.min(a.x, b.x), Math.min(a.y, b.y), Math.abs(a.x - b.x), Math.abs(a.y - b.y));
  }
  const shared = (a, b) => [
    Math.min(a.right, b.right) - Math.max(a.left, b.left),
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top),
  ];
  const holds = (outer, inner) =>
    shared(outer, inner)[0] > inner.width - 0.5 && shared(outer, inner)[1] > inner.height - 0.5;

  const settle = () => document.getAnimations().forEach((each) => each.finish());

  function table() {
    const lanes = all(".lane").map((lane) => [lane.dataset.train, {
      train: tilesIn(".train", lane),
      rack: tilesIn(".rack", lane),
      end: lane.querySelector(".end")?.textContent ?? null,
      marker: all(".marker, .marked", lane).length === 2,
      open: all(".tile.open", lane).length === 1,
    }]);
    const shown = document.querySelector("main").outerHTML + document.querySelector("nav").outerHTML;
    return {
      place: place(),
      lanes: Object.fromEntries(lanes),
      move: document.querySelector("#move").innerText,
      // Every tile that is named in text, a tooltip or a label.
      named: [...new Set(shown.replace(/ d="[^"]*"/g, "").match(/\b\d+-\d+\b/g))],
    };
  }

  /** The table at every step, from here to the end. */
  function everyTable() {
    const tables = [table()];
    for (press("ArrowRight"); place() !== tables.at(-1).place; press("ArrowRight")) tables.push(table());
    return tables;
  }

  function flawsOfTrain(lane) {
    const flaws = [];
    // In the overview the end's sign parts a tile that was not played from the rest.
    const isOverview = lane.closest(".overview");
    const tiles = all(isOverview ? ".train .tile:not(.ghost)" : ".train .tile", lane);
    for (const [index, tile] of tiles.slice(1).entries()) {
      const [before, box] = [tiles[index], boxOf(tile.querySelector("rect"))];
      const boxBefore = boxOf(before.querySelector("rect"));
      const [near, far] = tile.dataset.tile.split("-");
      if (Math.min(...shared(box, boxBefore)) < -0.2 * Math.min(box.width, box.height)) flaws.push(`${near}-${far} does not touch`);
      const liesAcross = box.width > box.height !== boxBefore.width > boxBefore.height;
      if (near === far && !liesAcross && !isOverview) flaws.push(`${near}-${far} is not across`);
      if (near === far || new Set(before.dataset.tile.split("-")).size === 1) continue;
      // Of the four pairs of halves, the two that match must be the closest.
      const centres = (each) => all(".half", each).map((half) => half.getScreenCTM());
      const gaps = centres(before).flatMap((a) => centres(tile).map((b) => Math.hypot(a.e - b.e, a.f - b.f)));
      if (gaps[2] !== Math.min(...gaps)) flaws.push(`${near}-${far} is the wrong way round`);
    }
    return flaws;
  }

  function flaws() {
    settle();
    const found = all(".lane").flatMap(flawsOfTrain);
    const things = all("#board svg:not(.pile) > .tile rect, .end circle, #board h3");
    const boxes = things.map(boxOf);
    const board = boxOf(document.querySelector("#board"));
    const name = (index) => things[index].parentNode.textContent;
    for (const [index, box] of boxes.entries()) {
      const home = boxOf(things[index].closest(".lane, .hub, .hand"));
      if (!holds(home, box) || !holds(board, box)) found.push(`${name(index)} is outside`);
      const other = boxes.findIndex((each, at) => at > index && Math.min(...shared(box, each)) > 0.5);
      if (other >= 0) found.push(`${name(index)} overlaps ${name(other)}`);
    }
    for (const tile of all("#board .tile[data-tile]:has(.half path)")) {
      const pips = all(".half path", tile).map((path) => new Set(path.getAttribute("d").match(/M[^h]*/g)).size);
      if (pips.join("-") !== tile.dataset.tile) found.push(`${tile.dataset.tile} has pips ${pips}`);
    }
    for (const rect of all("#board:not(.overview) .train .tile rect")) {
      if (Math.min(boxOf(rect).width, boxOf(rect).height) < 18) found.push("a tile is too small");
    }
    if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
    return found.map((flaw) => `${place()}: ${flaw}`);
  }

  /** The flaws at the start and the end of every round, and how many were looked at. */
  function everyFlaw(rounds) {
    const found = [];
    const places = [];
    press("Home");
    for (let round = 1; round <= rounds; round++) {
      found.push(...flaws());
      press("]");
      if (round < rounds) press("ArrowLeft");
      found.push(...flaws());
      places.push(place());
      press("ArrowRight");
    }
    return { found, places };
  }

  /** Whether a node is in the window, and not cut off or covered at its top or its foot. */
  function isSeen(node) {
    const box = boxOf(node);
    const home = node.closest(".lane, .hub, .hand") ?? node;
    return box.height > 0 && [box.top + 3, box.bottom - 3].every((y) =>
      home.contains(document.elementFromPoint(box.left + box.width / 2, y)));
  }

  const frames = async () => {
    for (let count = 0; count < 2; count++) await new Promise(requestAnimationFrame);
  };

  function unseen() {
    settle();
    const first = (...selectors) => selectors.flatMap((selector) => all(selector))[0];
    // A reader who scrolled the card to try a legal move keeps their place in it.
    const tried = first(".chip[aria-pressed=true]", "#before:focus");
    const due = {
      move: first("#board .proposed rect", "#board .latest rect", ".acting h3", ".winner h3", "#board h3"),
      heading: tried ?? first("#move h2"),
      sentence: tried ?? first("#move .sentence"),
      remark: tried ?? first("#move .fault strong", "#move .mark p", "#move h2"),
      controls: first("#play"),
    };
    // A step with no tile and no player, such as the deal, may show any part of the table.
    if (!first("#board .latest", ".acting", ".winner")) due.move = all("#board h3").find(isSeen);
    const found = Object.keys(due).filter((name) => !due[name] || !isSeen(due[name]));
    const card = document.querySelector("#move");
    if (innerWidth > 900 && (!isSeen(card) || card.scrollHeight > card.clientHeight + 1)) found.push("card");
    return found.map((name) => `${place()}: ${name}`);
  }

  /** Which parts of the move on show cannot be seen, once the browser has drawn it. */
  const outOfView = () => frames().then(unseen);

  /** What was out of view at any step from now until `last`, and the steps that were looked at. */
  function watch(last) {
    const [found, places] = [[], []];
    window.watched = new Promise((done) => {
      const observer = new MutationObserver(() => {
        found.push(...unseen());
        if (places.at(-1) !== place()) places.push(place());
        if (place() !== last) return;
        observer.disconnect();
        done({ found, places });
      });
      observer.observe(document.querySelector("#move"), { childList: true });
    });
  }

  /** Where the table is in the window. */
  const whereabouts = () => frames().then(() => boxOf(document.querySelector("#board")).top);

  /** Everything that is painted gold, by its text. */
  function gold() {
    const properties = ["color", "backgroundColor", "fill", "stroke", "boxShadow", "borderTopColor"];
    const isGold = (node) => properties.some((name) => /255, 210, 87|125, 90, 0/.test(getComputedStyle(node)[name]));
    return all("body *").filter((node) => isGold(node) && !isGold(node.parentElement)).map((node) =>
      node.dataset.train ? `lane ${node.dataset.train}` : node.textContent);
  }

  /** Whether all of a node is in the window, with nothing over its middle or its edges. */
  function isClear(node, home = node) {
    const box = boxOf(node);
    const spots = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]];
    return box.width > 3 && box.height > 3 && holds(new DOMRect(0, 0, innerWidth, innerHeight), box) &&
      spots.every(([x, y]) => home.contains(document.elementFromPoint(box.left + x * box.width, box.top + y * box.height)));
  }

  /** The position as a reader makes it out without scrolling: by pips and colours, and only from what is clear. */
  function glance() {
    settle();
    const shapesIn = (root, selector) => all(selector, root).filter((node) => isClear(node, node.parentNode));
    const valueOf = (half) => half.textContent || half.firstChild.getAttribute("d").split("M").length - 1;
    const faceOf = (rect) => all(".half", rect.parentNode).map(valueOf).join("-") || "?";
    const isRed = (node) => getComputedStyle(node).stroke === "rgb(255, 90, 71)";
    const countIn = (root) => all(".count", root).find((node) => isClear(node))?.textContent.match(/-?\d+/)[0];
    const trains = all(".lane:has(.train)").map((lane) => {
      const [ring] = shapesIn(lane, ".end circle");
      const tiles = shapesIn(lane, ".train .tile:not(.ghost) rect");
      return [lane.dataset.train, {
        end: ring?.parentNode.textContent,
        marker: ring && getComputedStyle(ring).fill === "rgb(255, 255, 255)",
        open: tiles.some(isRed),
        last: tiles.map(faceOf).at(-1) ?? null,
        count: countIn(lane) ?? null,
      }];
    });
    const sizeOf = (node) => Math.min(boxOf(node).width, boxOf(node).height);
    const due = [...all("#move .sentence").slice(0, 1), ...all("#controls .buttons > *, #slider, .lane .badge")];
    return {
      place: place(),
      trains: Object.fromEntries(trains),
      yard: countIn(document.querySelector("[data-train=yard]")),
      hand: shapesIn(document, ".rack .tile rect").map(faceOf),
      smallest: Math.min(...all("#board :is(.train, .rack) .tile rect, .end circle").map(sizeOf)),
      named: all(".lane .name").every((node) => isClear(node)),
      hidden: due.filter((node) => !isClear(node)).map((node) => node.id || node.textContent),
      isScrolled: scrollY > 0 || document.querySelector("#felt").scrollTop > 0 || document.documentElement.scrollWidth > innerWidth,
    };
  }

  /** The same at this many steps, spread over the game from its last move back. */
  function glances(share) {
    const slider = document.querySelector("#slider");
    const stride = Math.ceil(slider.max / share);
    return Array.from({ length: Math.ceil(slider.max / stride) }, (_, count) => {
      slider.value = slider.max - 1 - count * stride;
      slider.dispatchEvent(new Event("input"));
      return glance();
    });
  }

  /** Where a shape is at the start, the middle and the end of the motion that is under way. */
  function flight(selector) {
    return [0, 0.3, 1].map((share) => {
      for (const each of document.getAnimations()) each.currentTime = share * each.effect.getTiming().duration;
      return boxOf(document.querySelector(selector)).toJSON();
    });
  }

  const boxes = (selector) => all(selector).map((node) => boxOf(node).toJSON());

  window.probes = { press, settle, isClear, glance, glances, flight, boxes, table, everyTable, flaws, everyFlaw, outOfView, watch, whereabouts, gold };
})();
