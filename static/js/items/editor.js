// The Markdown editor: its preview, and Ctrl+Enter to save.

import { post } from "../requests.js";

export const editorOf = ({ target }) => target.closest?.(".editor");
export const textsOf = (form) => [...form.querySelectorAll("[name=title], .editor textarea")];
export const announce = (control) => control.dispatchEvent(new Event("input", { bubbles: true }));

export async function setMode(editor, mode) {
  const textarea = editor.querySelector("textarea");
  const preview = editor.querySelector(".editor-preview");
  if (mode === "preview") {
    const project = editor.dataset.project || textarea.form.elements.project.value;
    const reply = await post(editor.dataset.previewUrl, [["project", project], ["text", textarea.value]]);
    if (!reply) return;
    preview.innerHTML = reply.responseText;
  }
  preview.hidden = mode !== "preview";
  textarea.hidden = mode === "preview";
  for (const button of editor.querySelectorAll("[data-mode]")) {
    button.ariaPressed = String(button.dataset.mode === mode);
  }
  if (mode === "write") textarea.focus();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest(".editor [data-mode]");
  if (button) setMode(editorOf(event), button.dataset.mode);
});

document.addEventListener("keydown", (event) => {
  const { form } = event.target;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && form?.querySelector(".editor")) {
    event.preventDefault();
    form.requestSubmit();
  }
});
