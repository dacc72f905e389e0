// The boxes of a checklist, which are ticked in place. Without a script they stay disabled.

import { onEachPage } from "../navigation.js";
import { save } from "../queue.js";
import { post } from "../requests.js";
import { noteChange } from "./quick-edit.js";

const BOXES = "[data-tick-url] [data-box]:not([data-box=''])";
const unsaved = new Map(); // What each box is to be, by its id. A refresh must not show it otherwise.

function enable() {
  for (const box of document.querySelectorAll(BOXES)) {
    box.id = `${box.closest("[id]:not(input)").id}-box-${box.dataset.box}`;
    box.disabled = false;
    box.checked = unsaved.get(box.id) ?? box.checked;
  }
}

document.addEventListener("change", ({ target: box }) => {
  if (!box.matches(BOXES)) return;
  const { id, checked } = box;
  const { tickUrl } = box.closest("[data-tick-url]").dataset;
  unsaved.set(id, checked);
  save(async () => {
    const reply = await post(tickUrl, [["box", box.dataset.box], ["ticked", checked]]);
    if (unsaved.get(id) === checked) unsaved.delete(id);
    noteChange("You ticked a box.");
    if (!reply) box.checked = !checked;
  });
});

let focused;
document.addEventListener("htmx:oobBeforeSwap", () => (focused ??= document.activeElement.matches(BOXES) ? document.activeElement.id : undefined));
document.addEventListener("htmx:afterSettle", () => {
  enable();
  document.getElementById(focused)?.focus({ preventScroll: true });
  focused = undefined;
});
onEachPage(".item-page", enable);
