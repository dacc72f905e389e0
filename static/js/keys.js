// A key pressed outside a text field clicks the element that names it in data-key.

import { isSettled, step } from "./queue.js";

const TEXT_FIELD = "input:not([type=checkbox], [type=radio]), textarea, select";
// What is typed next belongs to these, so they never wait for a step.
const OPENS_AN_INPUT = "[data-opens], [data-palette], [data-dialog], [data-quick-edit]:not([data-value])";
const EDITS = ":not([data-opens=comment], [data-watch])";

// The focus can linger in a dialog for a moment after it closes.
export const isTextField = (element) => element.matches(TEXT_FIELD) && !element.closest("dialog:not([open])");

// AltGr, which some layouts need for / and ?, reports Ctrl and Alt.
const isChord = (event) => (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");

// Those that the page has now. An item's are everywhere, since a page with one may be on its way.
export function actions(selector) {
  const [hasItem, isReadOnly] = [document.getElementById("frame"), document.querySelector("#custom-keys[data-read-only]")];
  const found = [...document.querySelectorAll(`:is(${selector}):not(:disabled, [inert] *)`)];
  return found.filter((element) => !element.closest("#item-keys") || (hasItem && !(isReadOnly && element.matches(EDITS))));
}

export function nameOf(element) {
  const ownText = element.cloneNode(true);
  for (const extra of ownText.querySelectorAll("kbd, small, .count")) extra.remove();
  return (element.dataset.keyLabel ?? element.ariaLabel ?? ownText.textContent).trim();
}

export function activate(element) {
  if (element.matches(OPENS_AN_INPUT)) element.click();
  else step(() => element.click());
}

const elementFor = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled, [inert] *)`);

document.addEventListener("keydown", (event) => {
  const { target, key = "" } = event;
  if (event.defaultPrevented || document.querySelector("dialog:modal")) return;
  if ((event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && key.toLowerCase() === "k") {
    event.preventDefault();
    return elementFor("Ctrl K").click();
  }
  if (isChord(event)) return;
  if (isTextField(target)) return void (key === "Escape" && target.blur());
  if (key === "Enter" && target.matches("a:not(.row .title), button, summary") && target.checkVisibility()) return;
  const element = elementFor(key);
  if (element) event.preventDefault();
  if (element?.matches(OPENS_AN_INPUT)) return element.click();
  if (event.repeat && !isSettled()) return; // A key that is kept down must not run ahead.
  // By the step's turn the page may be another, with other keys.
  if (element || /^(\S|Enter)$/.test(key)) step(() => elementFor(key)?.click());
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-dialog=keys]")) return;
  const list = document.querySelector("#keys .key-list");
  list.replaceChildren();
  for (const element of actions("[data-key]")) {
    const [term, definition, cap] = ["dt", "dd", "kbd"].map((tag) => document.createElement(tag));
    term.textContent = nameOf(element);
    cap.textContent = element.dataset.key;
    definition.append(cap);
    list.append(term, definition);
  }
});
