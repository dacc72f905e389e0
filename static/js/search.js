// Asks for the view again whenever the box or a control changes, and keeps the URL in step.
// The form's hx-sync drops the request before, so the newest one always wins.

import { toast } from "./send.js";

export const box = document.getElementById("q");
const form = box.form;
const saved = document.getElementById("saved");
const controls = [...document.querySelectorAll("[data-state]")];

const RETRY_MILLISECONDS = 2000;
const RECOUNT_MILLISECONDS = 30_000;
const LONGEST_QUERY = 20_000; // The server refuses less than this, but more would not reach it.

export const view = () => document.getElementById("view");

// Ticks and sorts that the server has yet to write into the box. Each request carries them all.
let edits = new URLSearchParams();
let newest = {}; // The options of the last ask().
let waiting = false;
let typing = false; // A run of keystrokes is one step of history.
let retry;

// `history` is "push" or "replace"; `extra` holds parameters for this request alone.
function ask(options) {
  clearTimeout(retry);
  if (box.value.length > LONGEST_QUERY) return toast("That is too long to search for.", "error");
  const owesPush = waiting && newest.history === "push";
  newest = { extra: [], ...options, text: box.value, ...(owesPush && { history: "push" }) };
  htmx.trigger(form, "ask");
  waiting = true;
}

function change(options = {}) {
  typing = false;
  ask({ history: "push", ...options });
}

export function typed() {
  edits = new URLSearchParams();
  // The server counts characters, where JavaScript counts UTF-16 units.
  const caret = [...box.value.slice(0, box.selectionEnd)].length;
  ask({ history: typing ? "replace" : "push", extra: [["caret", caret]] });
  typing = true;
}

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

form.addEventListener("htmx:configRequest", ({ detail: { formData } }) => {
  for (const { name, value } of controls) if (value) formData.set(name, value);
  for (const [name, value] of [...edits, ...newest.extra]) formData.append(name, value);
});

let focused;

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.elt !== form) return;
  if (detail.xhr.status === 503 && detail.xhr.getResponseHeader("Server-Timing")) {
    Object.assign(detail, { shouldSwap: true, isError: false });
  }
  focused = document.activeElement;
});

form.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
  if (successful) return shown();
  if (xhr.status) waiting = false;
});

form.addEventListener("htmx:sendError", () => (waiting = false));

function shown() {
  const { query, address } = view().dataset;
  waiting = false;
  if (edits.size && box.value === newest.text) box.value = query;
  edits = new URLSearchParams();
  record(address, newest.history);
  if (newest.history === "push" || typing) scrollTo({ top: 0 });
  if (!focused.isConnected) twinOf(focused)?.focus({ preventScroll: true });
  follow();
  document.dispatchEvent(new CustomEvent("view-shown", { detail: newest }));
}

// The control that has taken the place of one that was swapped out.
function twinOf({ name, value, dataset: { control } }) {
  if (control) return document.querySelector(`[data-control="${control}"]`);
  return [...document.getElementsByName(name)].find((other) => other.value === value);
}

function record(address, how) {
  if (how === "none" || address === location.pathname + location.search) return;
  try {
    history[`${how}State`](null, "", address);
  } catch {
    // Browsers ration these calls, and a held key can use them up.
  }
  setTimeout(() => address === view().dataset.address && !waiting && record(address, "replace"), 1000);
}

// Brings what lies outside the reply in line with its query.
function follow() {
  const { query, retry: unavailable } = view().dataset;
  for (const link of document.querySelectorAll("a[data-with-query]")) {
    const url = new URL(link.href);
    url.searchParams.set("q", query);
    link.href = url;
  }
  for (const link of saved.querySelectorAll("[data-go]")) {
    const text = new URL(link.href).searchParams.get("q") ?? "";
    link.ariaCurrent = text.trim() === query.trim() ? "true" : null;
  }
  if (unavailable !== undefined) retry = setTimeout(refresh, RETRY_MILLISECONDS);
}

export async function recount() {
  if (document.hidden) return;
  // Nobody asked for this, so a failure is not worth a message.
  const reply = await fetch(saved.dataset.url).catch(() => null);
  if (!reply?.ok) return;
  const [html, { href }] = [await reply.text(), document.activeElement];
  const hadFocus = saved.contains(document.activeElement);
  saved.innerHTML = html;
  if (hadFocus) [...saved.querySelectorAll("a")].find((link) => link.href === href)?.focus();
  clearTimeout(retry);
  follow();
}

// Text is searched while it is composed too: phone keyboards compose every word.
for (const event of ["input", "compositionend"]) {
  box.addEventListener(event, () => (box.value !== newest.text || edits.size || !typing) && typed());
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

addEventListener("popstate", () => {
  if (location.pathname + location.search === view().dataset.address && !waiting) return;
  const parameters = new URLSearchParams(location.search);
  for (const control of controls) {
    control.value = parameters.get(control.name) ?? control.dataset.default ?? "";
  }
  waiting = false;
  open(parameters, { history: "none" });
});

// A page that Back takes from the browser's memory may have missed edits.
addEventListener("pageshow", ({ persisted }) => persisted && (refresh(), recount()));
document.addEventListener("visibilitychange", recount);
setInterval(recount, RECOUNT_MILLISECONDS);

follow();
if (box.value !== view().dataset.query) typed(); // Typed before this script arrived.
else if (!box.value && !location.hash && !history.state?.row && matchMedia("(hover)").matches) box.focus();
