// The line of completions under the box, and the box's other keys. A line covers no results.

import { box, isWaiting, settled, typed, view } from "./search.js";

const list = document.getElementById("completions");
const syntax = document.getElementById("syntax");

let active = null;

function show(visible) {
  list.hidden = !visible || !list.children.length;
  box.ariaExpanded = String(!list.hidden);
  activate(null);
}

function activate(option) {
  if (active) active.ariaSelected = null;
  active = option;
  list.classList.toggle("choosing", Boolean(option));
  if (!option) return box.removeAttribute("aria-activedescendant");
  option.ariaSelected = "true";
  option.scrollIntoView({ block: "nearest", inline: "nearest" });
  box.setAttribute("aria-activedescendant", option.id);
}

function accept({ dataset: { query, caret } }) {
  const position = [...query].slice(0, Number(caret)).join("").length;
  box.value = query;
  box.setSelectionRange(position, position);
  show(false);
  typed();
}

// Completions are for the text that was sent, so a fast Tab waits for those of the text typed.
async function complete() {
  const text = box.value;
  await settled();
  if (box.value === text && !list.hidden) accept(active ?? list.firstElementChild);
}

function press({ key, shiftKey }) {
  const offering = !list.hidden;
  const midWord = /\S/.test(box.value[box.selectionEnd - 1] ?? "");
  if (key === "Tab" && !shiftKey && (isWaiting() ? midWord : offering)) complete();
  else if (key === "Enter" && active) accept(active);
  else if (key === "ArrowDown" && offering) activate(active ? active.nextElementSibling : list.firstElementChild);
  else if (key === "ArrowUp" && offering) activate(active ? active.previousElementSibling : list.lastElementChild);
  else if (key === "ArrowDown") box.form.requestSubmit();
  else if (key === "Escape" && syntax.matches(":popover-open")) syntax.hidePopover();
  else if (key === "Escape" && active) show(false);
  else if (key === "?" && !box.value) document.querySelector("[data-key='?']").click();
  else return false;
  return true;
}

box.addEventListener("keydown", (event) => {
  if (!event.isComposing && press(event)) event.preventDefault();
});

box.addEventListener("input", () => activate(null));
box.addEventListener("blur", () => show(false));

document.addEventListener("view-shown", () => {
  show(document.activeElement === box && box.value === view().dataset.query && box.value !== "");
});

// On mousedown, and cancelled, so that the box keeps the focus.
list.addEventListener("mousedown", (event) => {
  const option = event.target.closest("[role=option]");
  event.preventDefault();
  if (option) accept(option);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "F1") return;
  event.preventDefault();
  syntax.togglePopover();
});
