// A key pressed outside a text field activates the element that names it in data-key.

import { isChord, isTextField } from "./queue.js";

// The page's own elements come after the top bar's, and win.
function shortcuts(scope) {
  const elements = scope.querySelectorAll("[data-key]:not(:disabled, [inert] *)");
  return new Map([...elements].map((element) => [element.dataset.key, element]));
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.defaultPrevented || event.isComposing || isChord(event)) return;
  const dialog = document.querySelector("dialog:modal");
  if (isTextField(target)) {
    if (key === "Escape" && !dialog) target.blur();
    return;
  }
  if (key === "Enter" && target.matches("a, button, summary")) return;
  const element = shortcuts(dialog ?? document).get(key);
  if (!element) return;
  event.preventDefault();
  if (isTextField(element)) element.focus();
  else element.click();
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-dialog=keys]")) return;
  const list = document.querySelector("#keys .key-list");
  list.replaceChildren();
  for (const [key, element] of shortcuts(document)) {
    const [term, definition, cap] = ["dt", "dd", "kbd"].map((tag) => document.createElement(tag));
    const ownText = element.cloneNode(true);
    ownText.querySelector("kbd")?.remove();
    term.textContent = element.dataset.keyLabel ?? element.ariaLabel ?? ownText.textContent;
    cap.textContent = key;
    definition.append(cap);
    list.append(term, definition);
  }
});
