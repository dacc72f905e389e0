// In a form, a field whose values are names is filled from the picker, and saved with the form.

import { onEachPage } from "../navigation.js";
import { pick } from "./picker.js";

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
  const field = chooser.dataset.chooser;
  const { form } = control;
  const projects = (form.dataset.projects ?? form.elements.project.value).split(" ");
  pick({
    field,
    scope: () => [
      ...projects.map((key) => ["project", key]),
      ...valuesOf(chooser).map((value) => ["current", value]),
    ],
    choose({ value, checked, several }) {
      const others = several ? valuesOf(chooser).filter((each) => each !== value) : [];
      control.value = (several && checked ? others : [...others, value]).join("\n");
      control.dispatchEvent(new Event("input", { bubbles: true }));
      // In a bulk edit an empty field means "no change", and "none" has a box of its own.
      const clear = form.querySelector(`[name=clear][value="${field}"]`);
      if (clear) clear.checked = !value;
    },
  });
}

const showAll = () => document.querySelectorAll("[data-chooser]").forEach(show);

document.addEventListener("click", ({ target }) => {
  if (target.matches("button.chooser")) open(target.closest("[data-chooser]"));
});

document.addEventListener("input", showAll);
document.addEventListener("htmx:afterSettle", showAll);
onEachPage("[data-chooser]", show);
