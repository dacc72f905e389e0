// In a form, a field whose values are names is filled from the picker, and saved with the form.

import { onEachPage } from "../navigation.js";
import { fetchOptions, pick, quickEditUrl } from "../picker.js";
import { step } from "../queue.js";
import { toast } from "../toasts.js";

const controlOf = (chooser) => chooser.querySelector("input, textarea");
const valuesOf = (chooser) => controlOf(chooser).value.split("\n").filter(Boolean);

function show(chooser) {
  const values = valuesOf(chooser);
  const button = chooser.querySelector("button");
  button.textContent = values.join(", ") || chooser.dataset.empty;
  button.classList.toggle("muted", !values.length);
}

function open(chooser) {
  const control = controlOf(chooser);
  const { chooser: field, prompt, hint } = chooser.dataset;
  const [{ form }, several] = [control, "several" in chooser.dataset];
  const projects = (form.dataset.projects ?? form.elements.project.value).split(" ").map((key) => ["project", key]);

  // As a step, so that the form is not sent without it.
  async function apply({ text, isPointed, find }) {
    const option = await find();
    if (!option) {
      toast(`“${text}” could mean several things, or none. Choose again.`, { level: "error" });
      return false;
    }
    const { value } = option.dataset;
    const others = several ? valuesOf(chooser).filter((each) => each !== value) : [];
    const isRemoved = several && isPointed && option.ariaChecked === "true";
    control.value = (isRemoved ? others : [...others, value]).join("\n");
    control.dispatchEvent(new Event("input", { bubbles: true }));
    // In a bulk edit an empty field means "no change", and "none" has a box of its own.
    const clear = form.querySelector(`[name=clear][value="${field}"]`);
    if (clear) clear.checked = !value;
  }

  const parameters = (text) => [["field", field], ["find", text], ...projects, ...valuesOf(chooser).map((value) => ["current", value])];
  const load = (text, signal) => fetchOptions(quickEditUrl, parameters(text), signal);
  pick({ prompt, hint, several, load, choose: (choice) => step(() => apply(choice)) });
}

const showAll = () => document.querySelectorAll("[data-chooser]").forEach(show);

document.addEventListener("click", ({ target }) => {
  if (target.matches("button.chooser")) open(target.closest("[data-chooser]"));
});

document.addEventListener("input", showAll);
document.addEventListener("htmx:afterSettle", showAll);
onEachPage("[data-chooser]", show);
