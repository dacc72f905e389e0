// Buttons that set one field of the items named in data-items, and the Undo that follows.

import { inTurn } from "../queue.js";
import { post } from "../requests.js";
import { toast } from "../toasts.js";
import { pick, pickerUrl } from "./picker.js";

const undoable = new Map(); // What each change did, by the address that undoes it; oldest first.

const scopeOf = (keys) => keys.map((key) => ["item", key]);
const announce = (keys) => document.dispatchEvent(new CustomEvent("items-changed", { detail: { keys } }));

// Resolves to false if it fails. `extra` has more parameters for the request.
export async function setField(field, keys, value, extra = []) {
  const reply = await post(pickerUrl(), [["field", field], ["value", value], ...scopeOf(keys), ...extra]);
  if (!reply) return false;
  const href = reply.getResponseHeader("Undo-Location");
  if (href) undoable.set(href, reply.responseText);
  toast(reply.responseText, { link: href && { href, textContent: "Undo", className: "undo" } });
  announce(keys);
}

function quickEdit(field, keys, value = undefined) {
  function choose({ value, checked, several }) {
    if (field === "any") quickEdit(value, keys);
    else inTurn(() => setField(field, keys, value, several && checked ? [["remove", "1"]] : []));
  }

  if (value !== undefined) choose({ value });
  else pick({ field, subject: keys.length === 1 ? keys[0] : `${keys.length} items`, scope: () => scopeOf(keys), choose });
}

async function undo(href) {
  if (!undoable.has(href)) return toast("There is nothing to undo.", { level: "info" });
  // A refusal is final, and must not stand in the way of undoing earlier changes.
  const reply = await post(href, [], { accept: ({ status }) => status === 400 });
  if (!reply) return false;
  // It names the change, which may be to an item that is no longer shown.
  toast(`${undoable.get(href)} ${reply.responseText}`, { level: reply.status === 400 ? "error" : "success" });
  undoable.delete(href);
  announce([]);
  return reply.status !== 400;
}

document.addEventListener("click", (event) => {
  const { quickEdit: field, items, value } = event.target.closest("[data-quick-edit]")?.dataset ?? {};
  if (items) quickEdit(field, items.split(" "), value);

  const undoer = event.target.closest(".toast .undo, #undo-last");
  if (!undoer) return;
  event.preventDefault();
  inTurn(() => undo(undoer.getAttribute("href") ?? [...undoable.keys()].at(-1)));
});
