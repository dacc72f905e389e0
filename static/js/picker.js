// A find-as-you-type list in a dialog. It opens at once, so keys typed ahead are never lost.

import { inTurn, send, toast } from "./send.js";

const dialog = document.getElementById("picker");
const input = document.getElementById("picker-find");
const list = document.getElementById("picker-options");
const empty = dialog.querySelector(".picker-empty");

export const pickerUrl = dialog.dataset.url;

const PROMPTS = {
  status: ["Set the status", "Find a status"],
  type: ["Set the type", "Find a type"],
  priority: ["Set the priority", "Find a priority"],
  owner: ["Assign", "Find a person"],
  labels: ["Add or remove labels", "Find or create a label"],
  milestone: ["Set the milestone", "Find or create a milestone"],
  estimate: ["Set the estimate", "Type a number"],
  duplicate_of: ["Close as a duplicate", "Search for the original, or type its key"],
};

let request; // What pick() was last asked.
let lookup; // The newest search: { options: Promise, active: index }.

// `scope()` gives the parameters that say which items or projects the choice is for.
export function pick({ field, subject, scope, choose }) {
  const [heading, placeholder] = PROMPTS[field];
  request = { field, scope, choose };
  dialog.querySelector("h2").textContent = subject ? `${heading} · ${subject}` : heading;
  dialog.querySelector("[data-several]").hidden = field !== "labels";
  Object.assign(input, { value: "", placeholder });
  list.replaceChildren();
  empty.textContent = "Loading…";
  dialog.showModal();
  find();
}

async function load({ field, scope }, text) {
  await inTurn(() => {}); // The ticks must show every choice made so far.
  const query = new URLSearchParams([["field", field], ["find", text], ...scope()]);
  const reply = await send(`${pickerUrl}?${query}`);
  if (!reply) return null;
  return [...new DOMParser().parseFromString(reply.text, "text/html").body.children];
}

async function find(keep = undefined) {
  const mine = (lookup = { text: input.value, options: load(request, input.value), active: 0 });
  const options = await mine.options;
  if (mine !== lookup) return;
  list.replaceChildren(...(options ?? []));
  empty.textContent = options?.length ? "" : options ? "Nothing matches." : "Could not load.";
  const kept = options?.findIndex((option) => option.dataset.value === keep) ?? -1;
  if (kept >= 0) mine.active = kept;
  mine.shown = true;
  move(0);
}

function move(step) {
  const options = [...list.children];
  lookup.active += step;
  input.removeAttribute("aria-activedescendant");
  if (!lookup.shown || !options.length) return;
  const active = options.at(lookup.active % options.length);
  for (const option of options) option.classList.toggle("active", option === active);
  input.setAttribute("aria-activedescendant", active.id);
  active.scrollIntoView({ block: "nearest" });
}

// Takes the active option of the text as typed, also when its options have yet to arrive.
function accept(stayOpen, clicked = undefined) {
  const [{ choose }, { text, options, active, shown }] = [request, lookup];
  if (shown && !list.children.length) return;
  inTurn(async () => {
    const found = clicked ? [clicked] : await options;
    if (found?.length === 0) toast(`Nothing matches “${text}”, so nothing changed.`, "error");
    if (!found?.length) return;
    const option = found.at(active % found.length);
    await choose({ ...option.dataset, checked: option.ariaChecked === "true" });
  });
  if (!stayOpen) return dialog.close();
  input.value = "";
  input.focus();
  find((clicked ?? list.querySelector(".active"))?.dataset.value);
}

input.addEventListener("input", () => find());

input.addEventListener("keydown", (event) => {
  if (event.isComposing || !dialog.open) return;
  if (event.key === "ArrowDown") move(1);
  else if (event.key === "ArrowUp") move(-1);
  else if (event.key === "Enter") accept(event.shiftKey && request.field === "labels");
  else return;
  event.preventDefault();
});

dialog.addEventListener("click", ({ target }) => {
  const option = target.closest("[role=option]");
  if (option) accept(request.field === "labels", option);
  else if (target === dialog) dialog.close(); // The backdrop.
});
