// Goes to another page without unloading this one. A browser drops the keys that are pressed while
// it loads a page, so every link that has a key goes this way, and the queue and Undo carry on.

import { dropSteps, hasWork, inTurn } from "./queue.js";
import { get } from "./requests.js";
import { clearErrors } from "./toasts.js";

const ERROR_PAGES = [400, 403, 404, 503];
const READS = /^get /; // The topics of errors that belong to a page. A failed change is still news.
const STYLESHEET = "link[rel=stylesheet]";

const currentAddress = () => location.pathname + location.search;
const hasUnsavedEdit = () => Boolean(document.querySelector("[data-editing=dirty]"));
const isSignedIn = (page) => Boolean(page.querySelector(".topbar .account"));

export const mayLeave = () => !hasUnsavedEdit() || confirm("Discard your changes?");

const starters = [];
let shownAddress = currentAddress();
let lifetime = new AbortController(); // Of the page that is shown.
let loading = new AbortController(); // Of the next one.

// Calls `start(element, signal)` on each page that has `selector`. Leaving it aborts `signal`.
export function onEachPage(selector, start) {
  const starter = (scope, signal) => scope.querySelectorAll(selector).forEach((element) => start(element, signal));
  starters.push(starter);
  starter(document, lifetime.signal);
}

// Starts what has been put into `scope`, as if it were a page.
export function startParts(scope, signal) {
  htmx.process(scope);
  for (const starter of starters) starter(scope, signal);
}

// `how` is "push" or "replace".
export function setAddress(url, how, state = null) {
  const same = new URL(url, location).href === location.href;
  history[how === "push" && !same ? "pushState" : "replaceState"](state, "", url);
  shownAddress = currentAddress();
}

// Keeps values with this entry of the history, for Back and reload.
export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

export const isPlainClick = (event) =>
  !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

// Resolves to false if it fails.
export async function visit(url, { how = "push", state = null } = {}) {
  const { signal } = (loading = new AbortController());
  const reply = await get(url, [], { wholePage: true, signal, accept: ({ status }) => ERROR_PAGES.includes(status) });
  if (!reply) return signal.aborted;
  const page = new DOMParser().parseFromString(reply.responseText, "text/html");
  const sameViewer = isSignedIn(page) === isSignedIn(document);
  if (reply.status !== 200 || !sameViewer) {
    location.assign(url);
    return false;
  }
  if (!mayLeave()) return false;
  const switchStyles = await loadAssets(page);
  if (signal.aborted) return true;

  lifetime.abort();
  lifetime = new AbortController();
  if (how === "push") remember({ scrollY });
  setAddress(reply.responseURL + new URL(url, location).hash, how, state);
  switchStyles();
  show(page);
  return true;
}

// New stylesheets load switched off. The function that this resolves to switches over to them.
async function loadAssets(page) {
  const sheets = (scope) => new Map([...scope.querySelectorAll(STYLESHEET)].map((link) => [link.href, link]));
  const [present, wanted] = [sheets(document), sheets(page)];
  const added = [...wanted.keys()].filter((href) => !present.has(href)).map((href) => new Promise((resolve) => {
    const properties = { rel: "stylesheet", media: "not all", href, onload: resolve, onerror: resolve };
    document.head.append(Object.assign(document.createElement("link"), properties));
  }));
  await Promise.all([...added, ...[...page.querySelectorAll("script[type=module]")].map(({ src }) => import(src))]);
  return () => sheets(document).forEach((link, href) => (link.media = wanted.has(href) ? "all" : "not all"));
}

function show(page) {
  clearErrors(READS);
  document.title = page.title;
  for (const part of [".topbar", "main"]) document.querySelector(part).replaceWith(page.querySelector(part));

  const first = document.querySelector("main [autofocus]:not(dialog *)") ?? document.querySelector("h1");
  if (first?.matches("h1")) first.tabIndex = -1;
  first?.focus({ preventScroll: true });
  scrollTo({ top: history.state?.scrollY ?? 0 });
  startParts(document.querySelector("main"), lifetime.signal);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target], [href^='#'])");
  if (!link || !isPlainClick(event)) return;
  const { href } = link;
  if (link.matches("[data-key], [data-visit]")) inTurn(() => visit(href));
  else if (hasWork()) inTurn(() => location.assign(href)); // It would end the saves.
  else return;
  event.preventDefault();
});

addEventListener("popstate", () => {
  loading.abort();
  dropSteps();
  if (currentAddress() === shownAddress) return;
  // A page that can show the entry by itself cancels this event.
  if (!document.dispatchEvent(new Event("history-moved", { cancelable: true }))) {
    shownAddress = currentAddress();
    return;
  }
  inTurn(async () => {
    if (await visit(location.href, { how: "replace", state: history.state })) return;
    if (hasUnsavedEdit()) setAddress(shownAddress, "push");
    else location.reload();
  });
});

addEventListener("beforeunload", (event) => hasUnsavedEdit() && event.preventDefault());
