// Buttons that set one field of the items named in data-items, and the Undo that follows.

import { pick, pickerUrl } from "./picker.js";
import { inTurn, send, toast } from "./send.js";

const undoable = []; // The addresses that undo this page's changes, oldest first.

function announce(keys) {
  document.body.dispatchEvent(new CustomEvent("items-changed", { bubbles: true, detail: { keys } }));
}

function summary(field, { value, label = value, checked }) {
  if (field === "labels") return `${checked ? "removed" : "added"} the label ${label}`;
  if (field === "duplicate_of") return `closed as a duplicate of ${label}`;
  if (field === "status" && value === "closed") return "closed";
  return value ? `${field} set to ${label}` : `${field} removed`;
}

function quickEdit(field, keys, value = undefined) {
  if (!keys.length) return;
  const subject = keys.length === 1 ? keys[0] : `${keys.length} items`;
  const scope = () => keys.map((key) => ["item", key]);

  async function choose(option) {
    const body = new URLSearchParams([["field", field], ["value", option.value], ...scope()]);
    if (field === "labels" && option.checked) body.set("remove", "1");
    const reply = await send(pickerUrl, body);
    if (!reply) return;
    const href = reply.headers.get("Undo-Location");
    if (href) undoable.push(href);
    const link = href && { href, textContent: "Undo", className: "undo" };
    toast(`${subject}: ${summary(field, option)}.`, "success", link);
    announce(keys);
  }

  if (value === undefined) pick({ field, subject, scope, choose });
  else inTurn(() => choose({ value }));
}

async function undo(href = undoable.at(-1)) {
  if (!href) return toast("There is nothing to undo on this page.", "info");
  const reply = await send(href, new URLSearchParams());
  if (!reply) return;
  if (undoable.includes(href)) undoable.splice(undoable.indexOf(href), 1);
  toast(reply.text);
  announce([]);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-quick-edit]");
  if (button) {
    const { quickEdit: field, items = "", value } = button.dataset;
    quickEdit(field, items.split(" ").filter(Boolean), value);
  }
  const undoer = event.target.closest(".toast .undo, #undo-last");
  if (undoer) {
    event.preventDefault();
    inTurn(() => undo(undoer.getAttribute("href") ?? undefined));
  }
});
