// Sorts and searches the standings. The controls are made here, so none shows without scripts.
const table = document.querySelector("#standings");
const rows = [...table.tBodies[0].rows];
const search = document.querySelector("#search");
const found = document.querySelector("#found");
// Case, accents and punctuation do not count in a search, nor does a version's number.
const differ = new Intl.Collator("en", { sensitivity: "base" }).compare;
const bare = (text) => text.normalize("NFKC").replace(/@\d+$|[\p{P}\s]/gu, "");
const holds = (text, word) => !word || text.split("").some((_, at) => !differ(text.slice(at, at + word.length), word));

search.hidden = false;
search.addEventListener("input", () => {
  const wanted = search.value.trim();
  for (const row of rows) row.hidden = !wanted.split(/[\s_]/).every((word) => holds(bare(row.cells[2].textContent), bare(word)));
  const count = rows.filter((row) => !row.hidden).length;
  found.textContent = wanted ? `Showing ${count} of ${rows.length}.` : "";
});

for (const heading of table.querySelectorAll("[data-order]")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const order = { ascending: "descending", descending: "ascending" }[heading.ariaSort] ?? heading.dataset.order;
    const sign = order === "ascending" ? 1 : -1;
    const value = (row) => row.cells[heading.cellIndex].dataset.value;
    const compare = heading.matches(".words") ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    for (const other of heading.parentNode.cells) other.ariaSort = other === heading ? order : null;
    // A row with no figure stays last, either way round.
    table.tBodies[0].append(...rows.toSorted((a, b) => !value(a) - !value(b) || sign * compare(value(a), value(b))));
    table.classList.toggle("sorted", heading.cellIndex > 0 || sign < 0);
  });
}
