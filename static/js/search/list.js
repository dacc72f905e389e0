// The current row and the selected ones. keys.js presses the buttons that this serves.

import { remember, visit } from "../navigation.js";
import { discardKeys, inTurn } from "../queue.js";

export class List {
  #search;
  #bar = document.getElementById("selection"); // Absent for those who are signed out.
  #query;
  #shownKeys; // Those of the rows, as they were before the newest reply.
  #currentKey = null; // The id of the current row. An item may have several rows, in sections.
  #place = 0; // Where that row was last seen, for when an edit takes it out of its section.
  #selected = new Set(); // It outlasts a change of page, but neither its edit nor its query.
  #anchorKey = null; // Where a shift-click's range starts.

  constructor(search) {
    this.#search = search;
    this.#query = search.view.dataset.query;
    this.#shownKeys = this.#rows.map((row) => row.id);
    this.#listen();
    this.#moveTo(this.#row(history.state?.row ?? location.hash.slice(1)));
  }

  get #rows() {
    return [...this.#search.view.querySelectorAll(".row")];
  }

  get #current() {
    return this.#row(this.#currentKey);
  }

  #row(key) {
    return this.#rows.find((row) => row.id === key);
  }

  #listen() {
    const search = this.#search;
    const onClick = (selector, action) => search.root.addEventListener("click", (event) => {
      const element = event.target.closest(selector);
      if (element) action(element, event);
    });

    onClick("[data-move]", (button) => this.#move(Number(button.dataset.move)));
    onClick("#open-row", () => this.#current?.querySelector(".title").click());
    onClick("#select-row", () => this.#toggle(this.#current ?? this.#rows[0]));
    onClick(".row input", (input, { shiftKey }) => this.#toggle(input.closest(".row"), shiftKey));
    onClick("#clear-selection", () => this.#deselect(this.#selected));
    onClick(".row .title", (link) => {
      search.rest();
      remember({ row: link.closest(".row").id }); // Back returns to it.
    });

    search.root.addEventListener("focusin", ({ target }) => {
      const row = target.closest(".row");
      if (row ? row.id !== this.#currentKey : target === search.box) this.#moveTo(row, { focus: false });
      if (target === search.box) this.#place = 0;
    });

    search.root.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || !event.target.closest(".row")) return;
      event.preventDefault();
      this.#move(step);
    });

    this.#bar?.addEventListener("submit", (event) => {
      event.preventDefault();
      const query = new URLSearchParams([["q", search.box.value], ...[...this.#selected].map((key) => ["item", key])]);
      inTurn(() => visit(`${this.#bar.action}?${query}`));
    });

    search.on("query-entered", () => {
      if (this.#rows.length) return this.#moveTo(this.#rows[0]);
      discardKeys();
      search.view.querySelector("a")?.focus();
    });

    // The rows stay where they are, so that the next key acts on the row expected.
    search.on("items-changed", ({ detail: { keys } }) => {
      this.#deselect(keys);
      search.refresh({ extra: this.#rows.map((row) => ["keep", row.dataset.pk]) });
    });

    search.on("view-shown", ({ detail }) => this.#follow(detail));
  }

  #follow({ rel, byKey, history: step }) {
    const { query } = this.#search.view.dataset;
    const [rows, sameQuery] = [this.#rows, query === this.#query];
    if (!sameQuery) this.#selected.clear();
    if (!sameQuery || rel) this.#place = 0;
    if (rel && byKey) {
      // The page may be the same one, topped up: carry on after the rows already seen.
      const unseen = rows.find((row) => !this.#shownKeys.includes(row.id));
      this.#moveTo(rel === "next" ? unseen ?? rows[0] : rows.at(-1));
    } else {
      const row = this.#row(step === "none" ? history.state?.row : sameQuery && this.#currentKey);
      this.#moveTo(row, { focus: false });
      if (document.activeElement === document.body) row?.querySelector(".title").focus({ preventScroll: true });
    }
    this.#query = query;
    this.#shownKeys = rows.map((row) => row.id);
  }

  #move(step) {
    const [rows, current] = [this.#rows, this.#current];
    const next = rows[current ? rows.indexOf(current) + step : Math.min(this.#place, rows.length - 1)];
    const nextPage = this.#search.view.querySelector(`[rel=${step > 0 ? "next" : "prev"}]`);
    if (next) this.#moveTo(next);
    else if (nextPage) nextPage.click();
    else discardKeys();
  }

  #moveTo(row, { focus = true } = {}) {
    this.#currentKey = row?.id;
    if (row) this.#place = this.#rows.indexOf(row);
    if (row && focus) {
      row.querySelector(".title").focus({ preventScroll: true });
      row.scrollIntoView({ block: "nearest" });
    }
    this.#draw();
  }

  #toggle(row, fromAnchor = false) {
    if (!row) return;
    const [rows, choosing] = [this.#rows, !this.#selected.has(row.dataset.item)];
    const ends = [row, (fromAnchor && this.#row(this.#anchorKey)) || row].map((end) => rows.indexOf(end));
    for (const { dataset } of rows.slice(Math.min(...ends), Math.max(...ends) + 1)) {
      this.#selected[choosing ? "add" : "delete"](dataset.item);
    }
    this.#anchorKey = row.id;
    this.#moveTo(row);
  }

  #deselect(keys) {
    for (const key of [...keys]) this.#selected.delete(key);
    this.#draw();
  }

  #draw() {
    const [rows, selected] = [this.#rows, this.#selected];
    for (const row of rows) row.classList.toggle("current", row.id === this.#currentKey);
    if (!this.#bar) return;
    for (const row of rows) {
      const isSelected = row.classList.toggle("selected", selected.has(row.dataset.item));
      for (const input of row.querySelectorAll("input")) input.checked = isSelected;
    }
    const elsewhere = [...selected].filter((key) => !rows.some((row) => row.dataset.item === key)).length;
    this.#bar.classList.toggle("in-use", selected.size > 0);
    this.#bar.querySelector("b").textContent = `${selected.size} selected${elsewhere ? `, ${elsewhere} not on this page` : ""}`;
    const keys = selected.size ? [...selected].join(" ") : this.#current?.dataset.item ?? "";
    for (const button of this.#bar.querySelectorAll("[data-quick-edit]")) button.dataset.items = keys;
  }
}
