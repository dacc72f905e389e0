// The form of a new item follows its project and type, in its template and its custom fields.

import { onEachPage } from "../navigation.js";

function follow(form, { withTemplate }) {
  const { project, type, description } = form.elements;
  for (const field of form.querySelectorAll("[data-homes]")) field.disabled = !field.dataset.homes.split(" ").includes(project.value);
  const templates = JSON.parse(form.dataset.templates);
  const untouched = ["", ...Object.values(templates).flatMap(Object.values)];
  if (withTemplate && untouched.includes(description.value)) description.value = templates[project.value][type.value] ?? "";
}

const start = (form) => follow(form, { withTemplate: false });

document.addEventListener("input", ({ target: { form, name } }) => {
  if (form?.matches("[data-templates]") && ["project", "type"].includes(name)) follow(form, { withTemplate: true });
}, true);

document.addEventListener("htmx:afterSettle", () => document.querySelectorAll("[data-templates]").forEach(start));
onEachPage("[data-templates]", start);
