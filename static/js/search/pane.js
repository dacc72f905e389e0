// Where the current item of a list is shown: nowhere, beside the list, or opened over it.
// The list stays in the page meanwhile, so going back to it takes no request.

import { Frame } from "../items/frame.js";
import { remember, setAddress } from "../navigation.js";

const ROOM = matchMedia("(width > 900px)");

export class Pane {
  #search;
  #item;
  #scrolled = 0; // The list, when the item was opened.
  #listTitle;

  constructor(search) {
    this.#search = search;
    this.frame = new Frame(search.signal);
    this.#arrange(search.isCovered, sessionStorage.getItem("pane") === "true");
    search.on("view-shown", () => this.#takeTitle());
  }

  get isShown() {
    return this.#search.isCovered || this.isBeside;
  }

  get isBeside() {
    return this.#search.root.matches(".with-pane") && ROOM.matches;
  }

  // `item` has a key, a title and an address. Resolves to whether it is shown.
  show(item, position) {
    const isNew = item && item.pk !== this.#item?.pk;
    this.#item = isNew || !item ? item : this.#item; // It keeps its key if it moves to another project.
    const { root, isCovered } = this.#search;
    root.querySelector(".walk-position").textContent = position;
    for (const link of root.querySelectorAll(".walk [data-move]")) link.ariaDisabled = null;
    if (isNew && isCovered) this.#enter();
    if (this.#item && this.isShown) return this.frame.show(this.#item.key, this.#item.title);
    if (!this.frame.element.querySelector("[data-editing=dirty]")) this.frame.clear();
    return false;
  }

  // As `show`, for the item that the page came with, or that Back has come to.
  resume(item) {
    this.#item = item;
    this.#arrange(true);
  }

  setBeside(isBeside) {
    sessionStorage.setItem("pane", isBeside);
    this.#arrange(this.#search.isCovered, isBeside);
  }

  open() {
    if (this.#search.isCovered || !this.#item) return;
    this.#search.rest();
    remember({ row: this.#item.id }); // Back returns to it.
    [this.#scrolled, this.#listTitle] = [scrollY, document.title];
    this.#arrange(true);
    this.#enter();
  }

  close({ withAddress = true } = {}) {
    this.#arrange(false);
    if (withAddress) setAddress(this.#search.view.dataset.address, "push", { row: this.#item?.id });
    document.title = this.#listTitle ?? "Search · Flyswat";
    scrollTo({ top: this.#scrolled });
  }

  #enter() {
    if (location.pathname !== new URL(this.#item.href).pathname) setAddress(this.#item.href, "push", { place: this.#item.place });
    scrollTo({ top: 0 });
    document.title = `${this.#item.key} ${this.#item.title} · Flyswat`;
  }

  // A reply of the list has brought its own.
  #takeTitle() {
    if (!this.#search.isCovered || !this.#item) return;
    this.#listTitle = document.title;
    document.title = `${this.#item.key} ${this.frame.title ?? this.#item.title} · Flyswat`;
  }

  #arrange(isOpened, isBeside = this.#search.root.matches(".with-pane")) {
    const { root } = this.#search;
    root.classList.toggle("opened", isOpened);
    root.classList.toggle("with-pane", isBeside);
    root.querySelector("#toggle-pane").ariaPressed = String(isBeside);
    root.querySelector(".finder-main").inert = isOpened;
  }
}
