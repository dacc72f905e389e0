// The state of the search page: what is asked for, and whether the page shows it yet.
//
// The box is always the newest word on what is wanted. Each change sends one request that
// supersedes the last, and "view-shown" tells the other parts of the page when its reply is in.

import { setAddress } from "../navigation.js";
import { timeZone } from "../page.js";
import { allSaved, isSaving, waitFor } from "../queue.js";
import { get, reportSignedOut } from "../requests.js";
import { EARLY_TAB } from "../stand-in.js";
import { clearErrors } from "../toasts.js";
import { keepingFocus, morph } from "./morph.js";
import { isTooLong, shorten } from "./pastes.js";

const PAUSE_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 2000;

const pagingOf = (parameters) => [...parameters].filter(([name]) => ["page", "groups", "rank", "more", "rows"].includes(name));

// An outage has a view of its own. A proxy's 503 has not.
const isView = (reply) => Boolean(reply.getResponseHeader("Server-Timing"));

export class Search {
  #wanted = null; // The options of the request that is on its way or has failed.
  #loading = null; // Resolves to whether the newest request was shown.
  #request = new AbortController();
  #edits = []; // The ticks and sorts that the server has yet to write into the text, in order.
  #editedText = ""; // What the box held at the first of them.
  #typing = false; // A run of keystrokes is one step of the history.
  #owedAddress = null;
  #timer;
  kept = () => []; // The parameters that keep rows and columns where they are after an edit.

  constructor(root, signal) {
    Object.assign(this, { root, signal, box: root.querySelector("#q") });
    this.path = new URL(this.box.form.action).pathname;
    this.controls = [...root.querySelectorAll("[data-state]")];
    signal.addEventListener("abort", () => {
      this.#cancel();
      this.rest();
    });
  }

  get view() {
    return this.root.querySelector("#view");
  }

  get isCurrent() {
    return !this.#wanted;
  }

  // Resolves to whether the newest request was shown.
  async loaded() {
    if (this.root.dataset.stale) this.refresh();
    while (!this.isCurrent && !this.signal.aborted) if (!(await this.#loading)) return false;
    return true;
  }

  // An item is opened over the list, and has the address and the title.
  get isCovered() {
    return this.root.matches(".opened");
  }

  get hasEdits() {
    return this.#edits.length > 0;
  }

  // Listens on the document for as long as this page is shown.
  on(type, listener, options = {}) {
    document.addEventListener(type, listener, { ...options, signal: this.signal });
  }

  start() {
    const { query, zone } = this.view.dataset;
    this.#followUp();
    if (this.box.value !== query) this.type(); // Typed before the scripts arrived.
    else if (zone !== timeZone) this.refresh(); // A browser's first request has no cookie.
  }

  type() {
    const history = this.#typing ? "replace" : "push";
    this.#typing = true;
    return this.#load({ history, byTyping: true });
  }

  // `name` is "tick", "sort" or "group".
  edit(name, value) {
    if (!this.hasEdits) this.#editedText = this.box.value;
    this.#edits.push([name, value]);
    return this.change();
  }

  change(options = {}) {
    this.rest();
    const extra = this.view.dataset.rank === "exact" ? [["rank", "exact"]] : [];
    return this.#load({ history: "push", extra, ...options });
  }

  open(parameters, options) {
    this.#edits = [];
    this.box.value = parameters.get("q") ?? "";
    return this.change({ extra: pagingOf(parameters), ...options });
  }

  // Shows the entry that Back or Forward has come to.
  restore() {
    const parameters = new URLSearchParams(location.search);
    for (const control of this.controls) {
      control.value = parameters.get(control.name) ?? control.dataset.default ?? "";
    }
    this.#wanted = this.#owedAddress = null;
    return this.open(parameters, { history: "none" });
  }

  // Asks again for what is shown, or for what has yet to be. Steps do not wait for it `afterEdit`.
  refresh({ afterEdit = false, quiet = false } = {}) {
    const paging = pagingOf(new URL(this.view.dataset.address, location).searchParams);
    const isOwed = this.#wanted && !(afterEdit && this.#wanted.afterEdit);
    const again = { history: "replace", afterEdit, extra: [...paging, ...(afterEdit ? this.kept() : [])] };
    return this.#load(isOwed ? this.#wanted : again, { quiet });
  }

  // A new reply for the text shown, with the model's say, or null if anything has come between.
  async askAgain() {
    const { signal } = this.#request;
    const parameters = new URL(this.view.dataset.address, location).searchParams;
    if (parameters.get("rank") === "words") parameters.delete("rank");
    const reply = this.isCurrent && (await get(this.path, [...parameters, ...(this.root.matches("[data-view=board]") ? this.kept() : [])], { signal, quiet: true }));
    return reply && !signal.aborted ? reply.responseText : null;
  }

  // Shows such a reply. It changes neither the text nor the completions.
  showAgain(html) {
    keepingFocus(this.root, () => morph(html, "#view, #summary, [id^=facet-]"));
    this.#setAddress(this.view.dataset.address, "replace");
    this.#followUp();
    document.dispatchEvent(new CustomEvent("view-shown", { detail: { refined: true } }));
  }

  // Ends a run of keystrokes.
  rest() {
    this.#typing = false;
    this.#catchUp();
  }

  #cancel() {
    this.#request.abort();
    clearTimeout(this.#timer);
  }

  #load(options, { quiet = false } = {}) {
    this.#cancel();
    this.#request = new AbortController();
    this.#wanted = this.#wanted?.history === "push" ? { ...options, history: "push" } : options;
    this.#loading = this.#fetch(this.#request.signal, quiet);
    return quiet || this.#wanted.afterEdit ? this.#loading : waitFor(this.#loading);
  }

  async #fetch(signal, quiet) {
    if (isSaving()) await allSaved();
    const outcome = isTooLong(this.box) && (await shorten(this.box));
    if (signal.aborted) return this.signal.aborted || this.#loading;
    if (outcome === "refused") {
      this.#markStale("refused");
      return false;
    }
    if (outcome instanceof Function) [this.box.value, this.#editedText] = [this.box.value, this.#editedText].map(outcome);
    this.#updateLinks();
    const reply = outcome !== "failed" && (await get(this.path, this.#parameters(), { signal, quiet, accept: isView }));
    if (signal.aborted) return this.signal.aborted || this.#loading;
    // It would put a moved card back, and the last save asks again.
    if (this.#wanted.afterEdit && isSaving()) return allSaved().then(() => this.signal.aborted || this.#loading);
    if (reply) {
      this.#show(reply);
    } else {
      this.#markStale("retrying");
      this.#retrySoon();
    }
    return reply?.status === 200;
  }

  #parameters() {
    const [[text], { selectionEnd }] = [this.box.value.split(EARLY_TAB), this.box];
    const { byTyping, extra = [] } = this.#wanted;
    const parameters = this.controls.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    // The server counts characters, where JavaScript counts UTF-16 units.
    if (byTyping) parameters.push(["caret", [...text.slice(0, selectionEnd)].length]);
    // Text typed after an edit may be half a term, so it is kept out of the rewriting.
    const split = this.hasEdits && text.startsWith(this.#editedText) ? this.#editedText.length : text.length;
    if (split < text.length) parameters.push(["then", text.slice(split)]);
    return [["q", text.slice(0, split)], ...parameters, ...this.#edits, ...extra];
  }

  #show({ responseText, status }) {
    const wanted = this.#wanted;
    const wasSignedIn = "signedIn" in this.view.dataset;
    this.#wanted = null;
    // Before the morph, after which scrolling would lay the page out an extra time.
    if ((wanted.history === "push" || wanted.byTyping) && scrollY) scrollTo({ top: 0 });
    this.root.classList.toggle("hurried", Boolean(wanted.byTyping) && document.activeElement === this.box);
    this.#markStale(null);
    keepingFocus(this.root, () => morph(responseText));
    for (const tick of this.root.querySelectorAll(".choices input")) tick.checked = tick.defaultChecked;

    const { query, address, signedIn } = this.view.dataset;
    this.root.querySelector("#sidebar").classList.toggle("unanswered", this.view.matches(".unanswered"));
    if (this.hasEdits && status === 200) this.#rewriteBox(query);
    // A new address restyles the whole page, so a run of keystrokes writes it at a pause.
    if (wanted.byTyping && wanted.history === "replace") this.#owedAddress = address;
    else if (wanted.history !== "none") this.#setAddress(address, wanted.history);
    // Otherwise the private items would just go missing.
    if (wasSignedIn && signedIn === undefined) reportSignedOut("signed out");
    else if (signedIn !== undefined) clearErrors("signed out");
    this.#followUp();
    document.dispatchEvent(new CustomEvent("view-shown", { detail: wanted }));
  }

  #rewriteBox(text) {
    const caret = Math.max(text.length - (this.box.value.length - this.box.selectionEnd), 0);
    this.#edits = [];
    this.box.value = text;
    if (document.activeElement === this.box) this.box.setSelectionRange(caret, caret);
  }

  #setAddress(address, how) {
    this.#owedAddress = null;
    if (this.isCovered || address === location.pathname + location.search) return;
    try {
      setAddress(address, how);
    } catch {
      this.#owedAddress = address; // Browsers ration these calls.
    }
  }

  // What waits for a pause in the typing.
  #catchUp() {
    this.root.classList.remove("hurried");
    if (this.#owedAddress) this.#setAddress(this.#owedAddress, "replace");
  }

  #followUp() {
    const { signal } = this.#request;
    this.#updateLinks();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      this.#catchUp();
      if ("retry" in this.view.dataset) this.#retrySoon();
      const late = this.view.querySelector("[data-late]")?.dataset.late;
      const snippets = late && (await get(late, [], { signal, quiet: true }));
      if (snippets) morph(snippets.responseText);
    }, PAUSE_MILLISECONDS);
  }

  #retrySoon() {
    this.#timer = setTimeout(() => this.refresh({ quiet: true }), RETRY_MILLISECONDS);
  }

  // Rows that answer an earlier query must not be read, clicked or edited as if they were current.
  #markStale(why) {
    if (why) this.root.dataset.stale = why;
    else delete this.root.dataset.stale;
    for (const part of this.root.querySelectorAll("#view, #selection")) part.inert = Boolean(why);
  }

  #updateLinks() {
    for (const link of document.querySelectorAll("a[data-with-query]")) {
      const url = new URL(link.href);
      const choices = "withChoices" in link.dataset ? this.controls : [];
      for (const { name, value } of [this.box, { name: "rank", value: this.view.dataset.rank }, ...choices]) {
        if (value) url.searchParams.set(name, value);
        else url.searchParams.delete(name);
      }
      link.href = url;
    }
  }
}
