// The selected rows, and their bar. A selection outlasts a change of page, but neither its edit nor
// its query.

import { visit } from "../navigation.js";
import { inTurn } from "../queue.js";

export class Selection {
  #bar = document.getElementById("selection"); // Absent for those who are signed out.
  #keys = new Set();
  #anchor; // The id of the row where a shift-click's range starts.

  constructor(search) {
    this.#bar?.addEventListener("submit", (event) => {
      event.preventDefault();
      const query = new URLSearchParams([["q", search.box.value], ...this.keys.map((key) => ["item", key])]);
      inTurn(() => visit(`${this.#bar.action}?${query}`));
    });
  }

  get keys() {
    return [...this.#keys];
  }

  // `item` is one of `items`, which are in the list's order.
  toggle(item, items, fromAnchor) {
    const action = this.#keys.has(item.key) ? "delete" : "add";
    const anchor = fromAnchor && items.find(({ id }) => id === this.#anchor);
    const ends = [item, anchor || item].map((end) => items.indexOf(end));
    for (const { key } of items.slice(Math.min(...ends), Math.max(...ends) + 1)) this.#keys[action](key);
    this.#anchor = item.id;
  }

  remove(keys) {
    for (const key of keys) this.#keys.delete(key);
  }

  clear() {
    this.#keys.clear();
  }

  draw(rows) {
    if (!this.#bar) return;
    for (const row of rows) {
      const isSelected = row.classList.toggle("selected", this.#keys.has(row.dataset.item));
      for (const input of row.querySelectorAll("input")) input.checked = isSelected;
    }
    const elsewhere = this.keys.filter((key) => !rows.some((row) => row.dataset.item === key)).length;
    this.#bar.classList.toggle("in-use", this.#keys.size > 0);
    this.#bar.querySelector("b").textContent = `${this.#keys.size} selected${elsewhere ? `, ${elsewhere} not on this page` : ""}`;
  }
}
