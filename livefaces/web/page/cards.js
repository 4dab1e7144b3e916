// A grid of cards, each a face with a title and a note.
import { button, face, fill, h } from "./dom.js";

const AT_ONCE = 60;

/** Returns the grid, whose `show` takes a list of { picture, title, note }. `choose` is given the title. */
export function cardGrid(choose) {
  const grid = h("div.cards"), more = button("Show more", showMore);
  let all = [], limit = AT_ONCE, made = new Map();

  function card(picture, title, note) {
    const content = [picture ? face(picture) : h("div.face"), h("strong", title), h("small", note)];
    return h("button.card", { onclick: () => choose(title) }, content);
  }

  function showMore() {
    limit += AT_ONCE;
    show(all);
  }

  // No picture is cached, so a card is kept for as long as it shows the same.
  function show(items) {
    const before = made;
    [all, made, more.hidden] = [items, new Map(), items.length <= limit];
    for (const { picture, title, note } of items.slice(0, limit)) {
      const key = [picture, title, note].join("\n");
      made.set(key, before.get(key) ?? card(picture, title, note));
    }
    if ([...made.keys()].join() !== [...before.keys()].join()) fill(grid, [...made.values()]);
  }

  show([]);
  return Object.assign(h("div.stack", grid, more), { show });
}

/** A grid with a search box over it, once it is long enough to need one. */
export function searchableGrid(choose) {
  const grid = cardGrid(choose), none = h("p.faint", { hidden: true }, "Nobody matches.");
  const search = h("input", { type: "search", placeholder: "Search", ariaLabel: "Search", oninput: () => show(all) });
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  let all = [];

  function show(items) {
    const found = (all = items).filter((item) => folded(item.title).includes(folded(search.value.trim())));
    search.hidden = items.length < 10 && !search.value;
    none.hidden = found.length > 0 || !items.length;
    grid.show(found);
  }

  show([]);
  return Object.assign(h("div.stack", search, grid, none), { show });
}
