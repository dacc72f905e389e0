// Type-ahead. People press keys faster than replies come, and mean each key for the page as the
// keys before it will leave it. So while the page waits for the server, keys are held, and then
// replayed one by one. Work that resolves to `false` has failed, and takes the held keys with it.

import { toast } from "./toasts.js";

const TEXT_FIELD = "input:not([type=checkbox], [type=radio]), textarea, select";
const FOCUSABLE = "a[href], button, input, select, summary, textarea";
const CHOOSING_KEYS = ["Enter", "Tab", "ArrowDown", "ArrowUp"];
const NAMED_KEYS = [...CHOOSING_KEYS, "Backspace", "Escape"];
const SLOW_MILLISECONDS = 250;
const PAUSE_MILLISECONDS = 400; // Keys that are closer together were pressed without looking.
const UNLOAD_MILLISECONDS = 2000; // A download also begins as an unload, but the page stays.

const progress = document.getElementById("progress");
const unfinished = new Set();
const held = [];
let lastTask = null;
let replaying = false;
let ignoreUntil = 0;
let slowTimer;

// The focus can linger in a dialog for a moment after it closes.
export const isTextField = (element) => element.matches(TEXT_FIELD) && !element.closest("dialog:not([open])");

// AltGr, which some layouts need for / and ?, reports Ctrl and Alt.
export const isChord = (event) =>
  (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");

// Holds keys until `work` is done, and resolves to its result.
export async function waitFor(work) {
  if (!unfinished.size) slowTimer = setTimeout(() => (progress.hidden = false), SLOW_MILLISECONDS);
  unfinished.add(work);
  let result = false;
  try {
    return (result = await work);
  } finally {
    unfinished.delete(work);
    if (!unfinished.size) {
      clearTimeout(slowTimer);
      progress.hidden = true;
    }
    if (result === false) {
      discardKeys();
      ignoreUntil = performance.now() + PAUSE_MILLISECONDS;
    }
    release();
  }
}

// Runs `task` after the tasks before it, unless one of them fails.
export function inTurn(task) {
  const turn = Promise.resolve(lastTask).then((result) => result !== false && task());
  lastTask = turn;
  return waitFor(turn.finally(() => lastTask === turn && (lastTask = null)));
}

// For when the page has not become what the held keys were meant for.
export function discardKeys() {
  if (held.splice(0).length) ignore();
}

function ignore() {
  ignoreUntil = Math.max(ignoreUntil, performance.now() + PAUSE_MILLISECONDS);
  toast("The keys that you pressed meanwhile were ignored.", { level: "info" });
}

// Typing needs no reply, but choosing among the options for what was typed does.
function isTyping({ key }) {
  const field = document.activeElement;
  return isTextField(field) && !(field.role === "combobox" && CHOOSING_KEYS.includes(key));
}

const mustWait = (event) => unfinished.size > 0 && !isTyping(event);

function copyOf(event) {
  const { key, shiftKey, ctrlKey, metaKey } = event;
  const modifiers = { shiftKey, ctrlKey, metaKey, modifierAltGraph: event.getModifierState("AltGraph") };
  return new KeyboardEvent("keydown", { key, ...modifiers, bubbles: true, cancelable: true });
}

function release() {
  while (held.length && !mustWait(held[0])) {
    const event = held.shift();
    replaying = true;
    const unhandled = document.activeElement.dispatchEvent(event);
    replaying = false;
    if (unhandled) actAsBrowser(event, document.activeElement);
  }
}

// A browser gives its default action only to a key that it has just seen pressed.
function actAsBrowser({ key, shiftKey }, element) {
  if (key === "Escape") {
    document.querySelector("dialog:modal")?.close();
  } else if (key === "Tab") {
    const scope = document.querySelector("dialog:modal") ?? document;
    const stops = [...scope.querySelectorAll(FOCUSABLE)].filter((each) => each.tabIndex >= 0 && each.checkVisibility());
    stops[stops.indexOf(element) + (shiftKey ? -1 : 1)]?.focus();
  } else if (!isTextField(element)) {
    if (key === "Enter" || key === " ") element.click();
  } else if (key === "Enter") {
    if (element.matches("textarea")) document.execCommand("insertLineBreak");
    else element.form?.requestSubmit();
  } else if (key === "Backspace") {
    document.execCommand("delete");
  } else if (!NAMED_KEYS.includes(key)) {
    document.execCommand("insertText", false, key);
  }
}

addEventListener("keydown", (event) => {
  const known = [...event.key ?? ""].length === 1 || NAMED_KEYS.includes(event.key);
  if (replaying || !known || event.isComposing || (isChord(event) && event.key !== "Enter")) return;
  if (performance.now() < ignoreUntil && !isTextField(event.target)) ignore();
  else if (!held.length && !mustWait(event)) return;
  else if (!event.repeat) held.push(copyOf(event)); // A key that is kept down must not run ahead.
  event.preventDefault();
  event.stopPropagation();
}, true);

addEventListener("pointerdown", discardKeys, true);
addEventListener("beforeunload", () => (ignoreUntil = performance.now() + UNLOAD_MILLISECONDS));
addEventListener("pagehide", () => (ignoreUntil = 0));
