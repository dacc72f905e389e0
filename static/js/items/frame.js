// Shows one item and keeps it up to date: on its own page, or for the current row of a list.

import { onEachPage, startParts } from "../navigation.js";
import { timeZone } from "../page.js";
import { isSaving } from "../queue.js";
import { exchange, get } from "../requests.js";
import { setCurrent } from "./current.js";

const GONE = "This item has been deleted, or is now hidden.";

const isGone = ({ status }) => status === 404;

export class Frame {
  #shown = new AbortController(); // Lasts as long as one item does.
  #refreshing = new AbortController();
  #loading = Promise.resolve(true);

  constructor(signal) {
    this.element = document.getElementById("frame");
    this.key = this.element.querySelector(".item-page")?.dataset.item;
    document.addEventListener("items-changed", () => this.#refresh(), { signal });
    signal.addEventListener("abort", () => this.#shown.abort());
    if (!this.key) return;
    this.#loadSimilar(this.#shown.signal);
    // A browser's first request has no cookie.
    if (this.element.querySelector(".item-page").dataset.zone !== timeZone) this.#refresh();
  }

  // As it was typed, where the page tells that.
  get title() {
    return this.element.inert ? undefined : this.element.querySelector("h1:not(:has(code))")?.textContent;
  }

  // The old item goes out of reach at once. Resolves to whether the new one came.
  show(key, title) {
    if (key === this.key) return this.#loading;
    const signal = this.#leave();
    this.key = key;
    this.element.inert = true;
    this.element.dataset.awaited = `${key} ${title}`;
    return (this.#loading = this.#load(signal));
  }

  clear() {
    this.#leave();
    this.#fill("");
  }

  // Resolves to the form of the title and the description, if the viewer may edit them.
  async openEditor() {
    const [link, form] = [this.element.querySelector("#edit-item"), () => this.element.querySelector("#item-editor form")];
    if (link && !form()) await exchange(link, () => htmx.ajax("get", link.href, { source: link }).catch(() => {}));
    return form();
  }

  #leave() {
    this.#shown.abort();
    this.key = undefined;
    return (this.#shown = new AbortController()).signal;
  }

  #fill(html) {
    Object.assign(this.element, { innerHTML: html, inert: false });
    delete this.element.dataset.awaited;
  }

  async #load(signal) {
    const wasSaving = isSaving();
    const reply = await get(`/items/${this.key}`, [["frame", 1]], { signal, accept: isGone });
    if (signal.aborted) return false;
    if (reply?.status !== 200) {
      this.clear();
      this.element.append(Object.assign(document.createElement("p"), { className: "read-only", textContent: reply ? GONE : "This item could not be loaded." }));
      return false;
    }
    this.#fill(reply.responseText);
    this.element.parentElement.scrollTop = 0;
    startParts(this.element, signal);
    if (wasSaving && !isSaving()) this.#refresh();
    else this.#loadSimilar(signal);
    return true;
  }

  // Each part of the reply replaces its namesake, so that nothing being typed is touched.
  async #refresh() {
    if (!this.key || this.element.inert) return;
    this.#refreshing.abort();
    const signal = AbortSignal.any([this.#shown.signal, (this.#refreshing = new AbortController()).signal]);
    this.#loadSimilar(signal);
    const reply = await get(`/items/${this.key}`, [], { signal, accept: isGone });
    if (reply?.status === 200) htmx.swap(this.element, reply.responseText, { swapStyle: "none", ignoreTitle: !this.element.closest(".alone, .opened") });
  }

  async #loadSimilar(signal) {
    const box = this.element.querySelector("#similar");
    const reply = await get(`/items/${this.key}/similar`, [], { signal, quiet: true });
    if (signal.aborted) return;
    box.innerHTML = reply?.responseText ?? "";
    box.toggleAttribute("data-loaded", Boolean(reply));
  }
}

onEachPage("#frame.alone", (element, signal) => {
  const frame = new Frame(signal);
  const { key } = frame;
  setCurrent({ key, chosen: [key], isShown: true, get title() { return frame.title; }, release() {}, showFrame: async () => frame }, signal);
});
