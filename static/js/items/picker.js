// A find-as-you-type list in a dialog. The queue holds Enter and the arrows until the options of
// the text typed are shown, so they only ever act on those.

import { inTurn, waitFor } from "../queue.js";
import { get } from "../requests.js";

export const pickerUrl = () => document.getElementById("picker").dataset.url;

let opened = new AbortController(); // Ends the listeners of the last opening.

// `scope()` gives the parameters that say which items or projects the choice is for.
// `choose` gets the option's value, whether it was ticked, and whether the field takes several.
export function pick({ field, subject, scope, choose }) {
  const dialog = document.getElementById("picker");
  const [input, list, notice] = ["input", "[role=listbox]", "[role=status]"].map((part) => dialog.querySelector(part));
  const { heading, hint, several } = JSON.parse(dialog.dataset.fields)[field] ?? { heading: "Choose", hint: "" };
  let lookup = new AbortController();

  async function load(signal, activeValue) {
    await inTurn(() => {}); // The ticks must show every choice made so far.
    const reply = await get(pickerUrl(), [["field", field], ["find", input.value], ...scope()], { signal });
    if (signal.aborted) return true;
    list.innerHTML = reply?.responseText.trim() ?? "";
    const options = [...list.children];
    notice.textContent = options.length ? "" : reply ? "Nothing matches." : "Could not load. Enter tries again.";
    activate(options.find((option) => option.dataset.value === activeValue) ?? options[0]);
    return Boolean(reply);
  }

  function find(activeValue = undefined) {
    lookup.abort();
    lookup = new AbortController();
    waitFor(load(lookup.signal, activeValue));
  }

  function activate(option) {
    for (const each of list.children) each.classList.toggle("active", each === option);
    if (!option) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  function accept(option, stayOpen) {
    const { value } = option.dataset;
    const checked = option.ariaChecked === "true";
    option.ariaChecked = String(!checked);
    if (!stayOpen) dialog.close(); // First, since the choice may open it again.
    choose({ value, checked, several });
    if (!stayOpen) return;
    input.value = "";
    input.focus();
    find(value);
  }

  function press({ key, shiftKey }) {
    const active = list.querySelector(".active");
    if (key === "ArrowDown") activate(active?.nextElementSibling ?? list.firstElementChild);
    else if (key === "ArrowUp") activate(active?.previousElementSibling ?? list.lastElementChild);
    else if (key === "Enter" && active) accept(active, shiftKey && several);
    else if (key === "Enter") find();
    else return false;
    return true;
  }

  opened.abort();
  const { signal } = (opened = new AbortController());
  signal.addEventListener("abort", () => lookup.abort());
  dialog.addEventListener("close", () => dialog.open || lookup.abort(), { signal });
  input.addEventListener("input", () => find(), { signal });
  input.addEventListener("keydown", (event) => {
    if (dialog.open && !event.isComposing && press(event)) event.preventDefault();
  }, { signal });
  dialog.addEventListener("click", ({ target }) => {
    const option = target.closest("[role=option]");
    if (option) accept(option, several);
    else if (target === dialog) dialog.close(); // The backdrop.
  }, { signal });

  dialog.querySelector("h2").textContent = subject ? `${heading} · ${subject}` : heading;
  dialog.querySelector("[data-several]").hidden = !several;
  Object.assign(input, { value: "", placeholder: hint });
  list.replaceChildren();
  notice.textContent = "Loading…";
  dialog.showModal();
  find();
}
