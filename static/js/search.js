// htmx asks for the view on every keystroke, and aborts the request before so that the newest wins.
// This adds the other controls to those requests, and keeps the URL in step with the replies.

import * as address from "./address.js";
import { patch } from "./patch.js";
import { toast } from "./send.js";

export const box = document.getElementById("q");
const form = box.form;
const sidebar = document.getElementById("sidebar");
const controls = [...document.querySelectorAll("[data-state]")];

const SLOW_MILLISECONDS = 250;
const PAUSE_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 2000;
const LONGEST_QUERY = 20_000; // The server refuses less than this, but more would not reach it.

export const view = () => document.getElementById("view");

// Ticks and sorts that the server has yet to write into the box. Each request carries them all.
let edits = new URLSearchParams();
let newest = {}; // The options of the last request.
let waiting = false;
let typing = false; // A run of keystrokes is one step of history.
let slow; // The timer that shows a request to be taking long.
let followUp; // The timer of what the view needs next: its late snippets, or another try.

// `history` is "push" or "replace"; `extra` holds parameters for this request alone.
const ask = (options) => htmx.trigger(box, "ask", { options });

function change(options = {}) {
  address.flush();
  typing = false;
  ask({ history: "push", ...options });
}

function keystroke() {
  const history = typing ? "replace" : "push";
  [edits, typing] = [new URLSearchParams(), true];
  // The server counts characters, where JavaScript counts UTF-16 units.
  const caret = [...box.value.slice(0, box.selectionEnd)].length;
  return { history, extra: [["caret", caret]], byTyping: true };
}

export const typed = () => ask(keystroke());

box.addEventListener("htmx:confirm", (event) => {
  const { options } = event.detail.triggeringEvent.detail ?? {};
  // Text is searched while it is composed, so its end usually brings nothing new.
  if (!options && typing && box.value === newest.text && !edits.size) return event.preventDefault();
  clearTimeout(followUp);
  if (box.value.length > LONGEST_QUERY) {
    toast("That is too long to search for.", "error");
    return event.preventDefault();
  }
  const owesPush = waiting && newest.history === "push";
  newest = { extra: [], ...(options ?? keystroke()), text: box.value };
  if (owesPush) newest.history = "push";
});

box.addEventListener("htmx:configRequest", ({ detail: { formData, headers } }) => {
  const chosen = controls.filter(({ value }) => value).map(({ name, value }) => [name, value]);
  for (const [name, value] of [...chosen, ...edits, ...newest.extra]) formData.append(name, value);
  delete headers["HX-Current-URL"]; // A pasted stack trace is too long for a header.
});

box.addEventListener("htmx:beforeRequest", () => {
  waiting = true;
  slow = setTimeout(() => form.classList.add("slow"), SLOW_MILLISECONDS);
});

box.addEventListener("htmx:afterRequest", () => {
  waiting = false;
  clearTimeout(slow);
  form.classList.toggle("slow", false);
});

// An outage has a view of its own. A proxy's 503 has not.
view().addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.getResponseHeader("Server-Timing")) [detail.shouldSwap, detail.isError] = [true, false];
});

htmx.defineExtension("patch", {
  handleSwap(style, target, reply) {
    waiting = false;
    show(reply);
    return []; // No new element needs htmx.
  },
});

const inUrl = (parameters) => [...parameters].filter(([name]) => ["page", "groups"].includes(name));

export function refresh(extra = []) {
  if (waiting) return ask(newest);
  // After a failed request, the box is ahead of the URL.
  const same = box.value === view().dataset.query;
  ask({ history: "replace", extra: same ? [...inUrl(new URLSearchParams(location.search)), ...extra] : [] });
}

// Resolves once the view shows what was last asked for.
export function settled() {
  if (!waiting) return Promise.resolve();
  return new Promise((resolve) => document.addEventListener("view-shown", resolve, { once: true }));
}

export const isWaiting = () => waiting;

function open(parameters, options) {
  edits = new URLSearchParams();
  box.value = parameters.get("q") ?? "";
  change({ extra: inUrl(parameters), ...options });
}

function show(reply) {
  const [focused, wasSignedIn] = [document.activeElement, "signedIn" in view().dataset];
  // Before the patch, after which scrolling would lay the page out an extra time.
  if ((newest.history === "push" || newest.byTyping) && scrollY) scrollTo({ top: 0 });
  hurry(Boolean(newest.byTyping) && focused === box);
  patch(reply);
  for (const tick of document.querySelectorAll(".facet [type=checkbox]")) tick.checked = tick.defaultChecked;
  if (edits.size && box.value === newest.text) box.value = view().dataset.query;
  edits = new URLSearchParams();
  if (newest.byTyping && newest.history === "replace") address.replaceSoon(view().dataset.address);
  else if (newest.history !== "none") address.write(view().dataset.address, newest.history);
  if (!focused.isConnected) twinOf(focused)?.focus({ preventScroll: true });
  // Otherwise the private items would just go missing.
  if (wasSignedIn && !("signedIn" in view().dataset)) document.dispatchEvent(new Event("signed-out"));
  follow();
  planFollowUp();
  document.dispatchEvent(new CustomEvent("view-shown", { detail: newest }));
}

let hurrying;

function hurry(on) {
  clearTimeout(hurrying);
  view().parentElement.classList.toggle("hurried", on);
  if (on) hurrying = setTimeout(hurry, PAUSE_MILLISECONDS, false);
}

function planFollowUp() {
  const late = view().querySelector("[data-late]")?.dataset.late;
  if ("retry" in view().dataset) followUp = setTimeout(refresh, RETRY_MILLISECONDS);
  else if (late) followUp = setTimeout(finishSnippets, PAUSE_MILLISECONDS, late, newest);
}

// Nobody asked for these, so a failure is not worth a message.
export const quietly = (url) => fetch(url).then((r) => r.ok && r.text()).catch(() => null);

async function finishSnippets(url, asked) {
  const html = await quietly(url);
  if (html && asked === newest) patch(document.createRange().createContextualFragment(html));
}

// The control that has taken the place of one that was swapped out.
function twinOf({ name, value, dataset: { control } }) {
  if (control) return document.querySelector(`[data-control="${control}"]`);
  return [...document.getElementsByName(name)].find((other) => other.value === value);
}

// Brings what lies outside the reply in line with its query.
function follow() {
  const { query } = view().dataset;
  sidebar.classList.toggle("unanswered", view().classList.contains("unanswered"));
  for (const link of document.querySelectorAll("a[data-with-query]")) {
    const url = new URL(link.href);
    url.searchParams.set("q", query);
    link.href = url;
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.matches(".facet [type=checkbox]")) {
    edits.append("select", target.name);
    edits.delete(target.name);
    for (const value of new FormData(target.form).getAll(target.name)) edits.append(target.name, value);
    change();
  } else if (target.matches("select[data-state]")) {
    change();
  } else if (controls.includes(target)) {
    refresh();
  }
});

document.addEventListener("submit", (event) => {
  const { target, submitter } = event;
  if (target !== form && !target.matches(".facet")) return;
  event.preventDefault();
  if (submitter?.name === "sort") {
    edits.set("sort", submitter.value);
    change();
  } else if (target === form) {
    typing = false;
    if (!waiting && box.value !== view().dataset.query) change();
    document.dispatchEvent(new Event("query-entered"));
  } else {
    settled().then(() => target.querySelector("[type=checkbox]:not(:checked)")?.focus());
  }
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-go]");
  if (!link || link.pathname !== location.pathname) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(new URL(link.href).searchParams, { rel: link.rel, byKey: !event.detail });
  link.closest(":popover-open")?.hidePopover();
});

box.addEventListener("blur", () => {
  hurry(false);
  address.flush();
});

addEventListener("popstate", () => {
  if (address.current() === view().dataset.address && !waiting) return;
  const parameters = new URLSearchParams(location.search);
  for (const control of controls) {
    control.value = parameters.get(control.name) ?? control.dataset.default ?? "";
  }
  waiting = false;
  open(parameters, { history: "none" });
});

// A page that Back takes from the browser's memory may have missed edits.
addEventListener("pageshow", ({ persisted }) => persisted && refresh());

// By then htmx is listening to the box.
document.addEventListener("DOMContentLoaded", () => {
  follow();
  planFollowUp();
  if (box.value !== view().dataset.query) typed(); // Typed before the scripts arrived.
  else if (!box.value && !location.hash && !history.state?.row && matchMedia("(hover)").matches) box.focus();
});
