// The current row of a list or a board. keys.js presses the buttons that this serves.
//
// Moves follow the rows as they stood before any edit. Triage closes and regroups the very items
// being gone through, so the live order would skip some and repeat others.

import { setCurrent } from "../items/current.js";
import { isPlainClick, mayLeave, setAddress } from "../navigation.js";
import { allSaved, isSaving, step } from "../queue.js";
import { Pane } from "./pane.js";
import { Selection } from "./selection.js";

const MOST_KEPT = 50;

function itemOf(row, place) {
  const { textContent: title, href } = row.querySelector(".title");
  return { id: row.id, pk: row.dataset.pk, key: row.dataset.item, title, href, place };
}

export class List {
  #search;
  #pane;
  #selection;
  #query;
  #shownIds; // Those of the rows, as the last reply had them.
  #items; // In the order of moves. An item may have several rows, in sections.
  #item; // The current one.
  #edited = new Set(); // Of ids in the database.
  isBehind = false; // Whether there is an edit that the rows do not show yet.

  constructor(search) {
    [this.#search, this.#pane, this.#query] = [search, new Pane(search), search.view.dataset.query];
    this.#selection = new Selection(search);
    search.kept = () => this.#kept();
    setCurrent(this, search.signal);
    this.#takeOrder();
    this.#listen();
    if (search.isCovered) this.#resume();
    else this.#moveTo(this.#items.find(({ id }) => id === (history.state?.row ?? location.hash.slice(1))));
  }

  // What items/current.js asks for.

  get key() {
    return this.#search.root.dataset.stale && !this.#search.isCovered ? undefined : this.#item?.key;
  }

  get title() {
    const link = this.#search.isCurrent && this.#rowOf(this.#item)?.querySelector(".title:not(:has(code))");
    return this.#pane.frame.title ?? (link ? link.textContent : undefined);
  }

  get isShown() {
    return this.#pane.isShown;
  }

  get chosen() {
    const { keys } = this.#selection;
    return keys.length && !this.#search.isCovered ? keys : [this.key].filter(Boolean);
  }

  release(keys, { isMoved = false } = {}) {
    this.isBehind ||= !isMoved;
    for (const { key, pk } of this.#items) if (keys.includes(key)) this.#edited.add(pk);
    this.#selection.remove(keys);
    this.#draw();
  }

  async showFrame() {
    if (!this.key) return null;
    if (!this.#pane.isShown) this.#pane.setBeside(true);
    if (!this.#pane.isShown) this.#pane.open(); // There is no room beside the list.
    return (await this.#show()) ? this.#pane.frame : null;
  }

  // For a card that has been put elsewhere.
  refocus() {
    this.#moveTo(this.#item);
  }

  // Goes to a row that someone sees, and from then on by the order that they see.
  follow(row, options) {
    this.#takeOrder();
    return this.#moveTo(this.#items.find(({ id }) => id === row.id), options);
  }

  takesArrows({ target, altKey, metaKey }) {
    const isOnRows = target.closest(".row") || (target === document.body && this.#item);
    return isOnRows && !altKey && !metaKey && !this.#search.isCovered;
  }

  get #rows() {
    return [...this.#search.view.querySelectorAll(".row:not(.carried)")];
  }

  #rowOf(item) {
    return item && (this.#rows.find(({ id }) => id === item.id) ?? this.#rows.find(({ dataset }) => dataset.pk === item.pk));
  }

  #takeOrder() {
    this.#items = this.#rows.map(itemOf);
    this.#shownIds = this.#items.map(({ id }) => id).join();
  }

  #kept() {
    const { view } = this.#search;
    const columns = [...view.querySelectorAll(".column")].map(({ dataset }) => ["column", dataset.value]);
    const pks = view.querySelector(".section, .column") ? [...this.#edited].slice(-MOST_KEPT) : this.#rows.map(({ dataset }) => dataset.pk);
    return [...pks.map((pk) => ["keep", pk]), ...(this.#edited.size ? columns : [])];
  }

  #listen() {
    const search = this.#search;
    const onClick = (selector, action) => search.root.addEventListener("click", (event) => {
      const element = event.target.closest(selector);
      if (!element || (element.matches("a") && !isPlainClick(event))) return;
      if (element.matches("a")) event.preventDefault();
      step(() => action(element, event));
    });
    onClick("[data-move]", ({ dataset }) => this.#move(Number(dataset.move)));
    onClick("[data-turn]", ({ dataset }) => this.#extend(() => search.view.querySelector(`[rel=${dataset.turn}]`)));
    onClick("[data-open]", () => this.#open());
    onClick("[data-back]", () => this.#back());
    onClick("[data-select]", () => this.#toggle(this.#item ?? this.#items[0]));
    onClick("#clear-selection", () => this.#clearSelection());
    onClick("#toggle-pane", () => this.#togglePane(!search.root.matches(".with-pane")));
    onClick(".row input", (input, { shiftKey }) => this.follow(input.closest(".row")) && this.#toggle(this.#item, shiftKey));
    onClick(".row .title", (link, { detail }) => {
      if (this.follow(link.closest(".row")) && (!this.#pane.isBeside || detail > 1)) this.#open();
    });

    search.root.addEventListener("focusin", ({ target }) => {
      const row = target.closest(".row");
      if (target === search.box) this.#moveTo(undefined);
      else if (row && row !== this.#rowOf(this.#item)) this.follow(row, { focus: false });
    });
    search.on("keydown", (event) => {
      const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!way || event.defaultPrevented || !this.takesArrows(event)) return;
      event.preventDefault();
      step(() => this.#move(way));
    });

    search.on("query-entered", ({ detail }) => {
      if (detail?.withPane) this.#pane.setBeside(true);
      this.#takeOrder();
      this.#moveTo(this.#items[0]);
      if (!this.#items.length) search.view.querySelector("a")?.focus();
    });
    for (const type of ["items-changed", "form-saved"]) search.on(type, () => search.refresh({ afterEdit: true }));
    search.on("view-shown", ({ detail }) => this.#followReply(detail));
    search.on("history-moved", (event) => this.#followHistory(event));
  }

  #followReply({ afterEdit, history: how }) {
    const { query } = this.#search.view.dataset;
    const [before, isNewQuery] = [this.#item, query !== this.#query];
    const ids = this.#rows.map(({ id }) => id).join();
    this.#query = query;
    this.isBehind &&= isSaving();
    if (isNewQuery) for (const keys of [this.#selection, this.#edited]) keys.clear();
    if (afterEdit || (!isNewQuery && how === undefined && ids === this.#shownIds)) {
      this.#shownIds = ids;
    } else {
      const followers = this.#items.slice(this.#items.indexOf(before) + 1).map(({ pk }) => pk);
      this.#takeOrder();
      const same = isNewQuery ? [] : this.#items.filter(({ pk }) => pk === before?.pk);
      const restored = how === "none" && this.#items.find(({ id }) => id === history.state?.row);
      this.#item = restored || (same.find(({ id }) => id === before.id) ?? same[0]);
      if (before && !this.#item && !isNewQuery && how !== "push") this.#keepPlace(before, followers);
    }
    this.#moveTo(this.#item, { focus: false });
    if (document.activeElement === document.body) this.#rowOf(this.#item)?.querySelector(".title").focus({ preventScroll: true });
  }

  // An item that has left the list stays the current one, ahead of the first that followed it.
  #keepPlace(item, followers) {
    const places = followers.map((pk) => this.#items.findIndex((each) => each.pk === pk));
    this.#items.splice(places.find((place) => place >= 0) ?? this.#items.length, 0, (this.#item = item));
  }

  // Back and Forward between this list and its items need no page.
  #followHistory(event) {
    const item = this.#items.find(({ href }) => href === location.href);
    if (item && this.#item && item !== this.#item && !mayLeave()) {
      event.preventDefault();
      return setAddress(this.#search.isCovered ? this.#item.href : this.#search.view.dataset.address, "push");
    }
    if (item) {
      if (item !== this.#item) this.#pane.frame.clear();
      this.#pane.resume(item);
    } else if (this.#search.isCovered && location.pathname === this.#search.path) {
      this.#pane.close({ withAddress: false });
      if (location.pathname + location.search !== this.#search.view.dataset.address) return;
    } else {
      return;
    }
    event.preventDefault();
    this.#moveTo(item ?? this.#items.find(({ id }) => id === history.state?.row) ?? this.#item);
  }

  // The page came with an item opened. If that no longer matches, it takes the place that it had.
  #resume() {
    const { item: key, pk } = this.#search.root.querySelector(".item-page").dataset;
    if (!this.#items.some((item) => item.pk === pk)) {
      this.#items.splice(history.state?.place ?? 0, 0, { id: key, pk, key, title: this.#pane.frame.title, href: location.href });
    }
    this.#item = this.#items.find((item) => item.pk === pk);
    this.#pane.resume(this.#item);
    this.#draw();
  }

  #move(way) {
    const row = this.#rowOf(this.#item);
    const more = way > 0 && row?.matches(".section .row:last-child") && row.closest(".section").querySelector("[data-stay]");
    if (more) return this.#extend(() => more);
    const place = this.#items.indexOf(this.#item);
    const ahead = place < 0 ? this.#items : way > 0 ? this.#items.slice(place + 1) : this.#items.slice(0, place).reverse();
    const next = ahead.find((item) => this.#rowOf(item));
    if (next) this.#moveTo(next);
    else return this.#extend(() => this.#search.view.querySelector(`[rel=${way > 0 ? "next" : "prev"}]`));
  }

  // Follows a link to more rows. Which link that is depends on what the edits so far have done.
  async #extend(linkOf) {
    const [search, seen] = [this.#search, new Set(this.#items.map(({ pk }) => pk))];
    await allSaved();
    if (!(await search.loaded())) return false;
    const link = linkOf();
    if (!link) return;
    const { rel, href, dataset } = link;
    if (!mayLeave() || !(await search.open(new URL(href).searchParams, "stay" in dataset ? { history: "replace" } : {}))) return false;
    // The next page may be the same one, topped up, so carry on after the rows already seen.
    this.#moveTo(rel === "prev" ? this.#items.at(-1) : this.#items.find(({ pk }) => !seen.has(pk)) ?? this.#items[0]);
  }

  #open() {
    if (!this.key) return;
    this.#pane.open();
    this.#show();
  }

  #back() {
    if (!this.#search.isCovered || !(this.#pane.isBeside || mayLeave())) return;
    if (!this.#pane.isBeside) this.#pane.frame.clear();
    this.#pane.close();
    this.#moveTo(this.#item);
  }

  #togglePane(isBeside) {
    if (!isBeside && !mayLeave()) return;
    if (!isBeside) this.#pane.frame.clear();
    this.#pane.setBeside(isBeside);
    this.#moveTo(this.#item ?? (isBeside ? this.#items[0] : undefined));
  }

  // Returns false if someone would rather keep their edit.
  #moveTo(item, { focus = true } = {}) {
    const { frame } = this.#pane;
    if (item && frame.key && item.pk !== frame.element.querySelector(".item-page")?.dataset.pk && !frame.element.inert && !mayLeave()) return false;
    this.#item = item;
    const row = this.#rowOf(item);
    if (row && focus && !this.#search.isCovered) {
      row.querySelector(".title").focus({ preventScroll: true });
      row.scrollIntoView({ block: "nearest" });
    }
    this.#draw();
    this.#show();
    return true;
  }

  #show() {
    const { first, total } = this.#search.view.dataset;
    const [place, whole] = [Number(first) + this.#items.indexOf(this.#item) + 1, Number(total) + this.#search.view.querySelectorAll(".gone").length];
    const position = this.#item && total ? `${place.toLocaleString("en")} of ${Math.max(place, whole).toLocaleString("en")}` : "";
    return this.#pane.show(this.#item, position);
  }

  #toggle(item, fromAnchor = false) {
    if (!item) return;
    this.#selection.toggle(item, this.#items, fromAnchor);
    this.#moveTo(item);
  }

  #clearSelection() {
    this.#selection.clear();
    this.#draw();
  }

  #draw() {
    const [rows, current] = [this.#rows, this.#rowOf(this.#item)];
    const later = this.#item && !current ? this.#items.slice(this.#items.indexOf(this.#item)) : [];
    const next = later.map((item) => this.#rowOf(item)).find(Boolean);
    for (const row of rows) {
      row.classList.toggle("current", row === current);
      row.classList.toggle("after-current", row === next);
    }
    this.#selection.draw(rows);
  }
}
