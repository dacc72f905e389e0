// The line of completions under the box, and the box's other keys. A line covers no results.

import { isSettled } from "../queue.js";
import { EARLY_TAB } from "../stand-in.js";

export function offerCompletions(search) {
  const { box } = search;
  const list = document.getElementById("completions");
  const syntax = document.getElementById("syntax");

  const activeOption = () => list.querySelector("[aria-selected]");

  function show(visible) {
    list.hidden = !visible || !list.children.length;
    box.ariaExpanded = String(!list.hidden);
    activate(null);
  }

  function activate(option) {
    activeOption()?.removeAttribute("aria-selected");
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
    search.type();
  }

  // The reply that an early Tab was meant for has come. What was typed since goes after its offer.
  function completeLate() {
    const [before, ...after] = box.value.split(EARLY_TAB);
    const reading = document.querySelector("#reading a");
    const offered = reading ? new URL(reading.href).searchParams.get("q") : list.firstElementChild?.dataset.query;
    const fromEnd = box.value.length - box.selectionEnd;
    box.value = (offered ?? before) + after.join(EARLY_TAB);
    box.setSelectionRange(box.value.length - fromEnd, box.value.length - fromEnd);
    if (reading) search.rest(); // Back returns to the question.
    search.type();
  }

  function press({ key, shiftKey }) {
    const [offering, active] = [!list.hidden && search.isCurrent, activeOption()];
    const reading = search.isCurrent && !active && document.querySelector("#reading a");
    const isEarly = !isSettled() && box.value !== "";
    if (key === "Tab" && !shiftKey && isEarly) document.execCommand("insertText", false, EARLY_TAB);
    else if (key === "ArrowDown" && isEarly && !box.value.endsWith(" ")) return true;
    else if (key === "Tab" && !shiftKey && reading) reading.click();
    else if (key === "Tab" && !shiftKey && offering) accept(active ?? list.firstElementChild);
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
    if (press(event)) event.preventDefault();
  });

  box.addEventListener("input", () => activate(null));
  box.addEventListener("blur", () => show(false));
  search.on("view-shown", ({ detail }) => {
    if (box.value.includes(EARLY_TAB)) completeLate();
    else if (!detail.refined) show(document.activeElement === box && box.value !== "");
  });

  // On mousedown, and cancelled, so that the box keeps the focus.
  list.addEventListener("mousedown", (event) => {
    const option = event.target.closest("[role=option]");
    event.preventDefault();
    if (option) accept(option);
  });

  search.on("keydown", (event) => {
    if (event.key !== "F1") return;
    event.preventDefault();
    syntax.togglePopover();
  });
}
