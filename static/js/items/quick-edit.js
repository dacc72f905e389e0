// Setting one field of some items, and undoing that. A button names its items in data-items, or
// else means the current ones.

import { visit } from "../navigation.js";
import { fetchOptions, pick, quickEditUrl } from "../picker.js";
import { isSettled, save, step } from "../queue.js";
import { post } from "../requests.js";
import { toast } from "../toasts.js";
import { current, sayNoneIsCurrent } from "./current.js";

const done = []; // What each change said, and the address that undoes it if any does; oldest first.

const scopeOf = (keys) => keys.map((key) => ["item", key]);
const subjectOf = (keys) => (keys.length === 1 ? keys[0] : keys.length ? `${keys.length} items` : "no item is current");

// A change that `z` cannot undo takes its turn too, or `z` would undo an earlier one unasked.
export const noteChange = (said, href = null) => done.push({ said, href });

// Call it in a save. `asked` has a `value`, or in `find` what was typed. Resolves to whether it worked.
export async function setField(field, keys, asked) {
  const failure = `${subjectOf(keys)} was not changed.`;
  const reply = await post(quickEditUrl, [["field", field], ...Object.entries(asked), ...scopeOf(keys)], { failure, subject: `${field} of ${keys}` });
  const href = reply?.getResponseHeader("Undo-Location");
  noteChange(reply?.responseText ?? failure, href);
  if (reply) toast(reply.responseText, { link: href && { href, textContent: "Undo", className: "undo" } });
  return Boolean(reply);
}

export function refuse(text) {
  noteChange(text);
  toast(text, { level: "error" });
}

function openPicker(field, keysOf) {
  const { prompt, hint, several } = document.querySelector(`[data-prompt][data-quick-edit="${CSS.escape(field)}"]`)?.dataset ?? { prompt: "Choose", hint: "" };
  let keys = [];

  // Typing a name never takes it away. Pointing at a ticked one does.
  async function apply({ text, isPointed, find }) {
    if (!isPointed) return setField(field, keys, { find: text });
    const option = await find();
    if (!option) return refuse(`${subjectOf(keys)} was not changed: nothing matches “${text}”.`);
    const isRemoved = several !== undefined && option.ariaChecked === "true";
    return setField(field, keys, { value: option.dataset.value, ...(isRemoved && { remove: 1 }) });
  }

  step(() => void (keys = keysOf()));
  pick({
    prompt,
    hint,
    several: several !== undefined,
    subject: () => subjectOf(keys),
    load: async (text, signal) => (keys.length ? fetchOptions(quickEditUrl, [["field", field], ["find", text], ...scopeOf(keys)], signal) : []),
    choose: (choice) => step(() => change(keys, () => apply(choice))),
  });
}

function change(keys, task) {
  if (!keys.length) return sayNoneIsCurrent();
  current.release(keys);
  save(task);
}

async function undo(entry) {
  if (!entry) return toast("There is nothing to undo.", { level: "info" });
  // A refusal is final, and must not stand in the way of undoing earlier changes.
  const reply = entry.href && (await post(entry.href, [], { accept: ({ status }) => status === 400 }));
  if (entry.href && !reply) return;
  done.splice(done.indexOf(entry), 1);
  if (reply && entry.href === location.pathname + location.search) step(() => visit(entry.href));
  // It names the change, which may be to an item that is no longer shown.
  if (reply) toast(`${entry.said} ${reply.responseText}`, { level: reply.status === 400 ? "error" : "success" });
  else toast(`${entry.said} There is nothing to undo there.`, { level: "info" });
}

document.addEventListener("click", ({ target }) => {
  const { quickEdit: field, items, value } = target.closest("[data-quick-edit]")?.dataset ?? {};
  if (!field || (isSettled() && !document.getElementById("frame"))) return;
  const keysOf = () => items?.split(" ") ?? current.chosen;
  if (value === undefined) return openPicker(field, keysOf);
  step(() => {
    const keys = keysOf();
    change(keys, () => setField(field, keys, { value }));
  });
});

document.addEventListener("click", (event) => {
  const undoer = event.target.closest(".toast .undo, #undo-last");
  if (!undoer) return;
  event.preventDefault();
  const address = undoer.getAttribute("href");
  step(() => save(() => undo(address ? done.find(({ href }) => href === address) : done.at(-1))));
});

// A bulk edit leads to the address that undoes it.
document.addEventListener("form-saved", ({ detail: { form, next } }) => {
  if (form.matches("#bulk-form")) noteChange("Your bulk edit.", next);
  else noteChange("You sent a form.");
});
