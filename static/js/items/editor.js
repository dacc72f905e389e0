// The Markdown editor: preview, attaching by paste, drop or button, and Ctrl+Enter to save.

import { post, topicOf } from "../requests.js";
import { toast } from "../toasts.js";

const editorOf = ({ target }) => target.closest?.(".editor");
let uploads = 0;

async function setMode(editor, mode) {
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

function replace(textarea, text, start, end, caret) {
  textarea.setRangeText(text, start, end, caret);
  textarea.dispatchEvent(new Event("input", { bubbles: true }));
}

async function attach(editor, file) {
  const limit = Number(editor.dataset.uploadLimit);
  if (file.size > limit) {
    const topic = topicOf("post", editor.dataset.uploadUrl);
    return toast(`${file.name} is too large: a file can be at most ${limit / 2 ** 20} MB.`, { level: "error", topic });
  }
  setMode(editor, "write");
  const textarea = editor.querySelector("textarea");
  const { value, selectionEnd: caret } = textarea;
  const placeholder = `[Uploading ${file.name}… ${++uploads}]`;
  // After a blank line, or the file would join the table, list or quotation above it.
  const lead = caret ? "\n\n".slice(value.slice(0, caret).match(/\n{0,2}$/)[0].length) : "";
  replace(textarea, `${lead}${placeholder}\n`, caret, caret, "end");

  const count = (step) => (editor.dataset.uploading = Number(editor.dataset.uploading ?? 0) + step);
  count(1);
  const reply = await post(editor.dataset.uploadUrl, [["file", file]]);
  count(-1);
  const start = textarea.value.indexOf(placeholder);
  if (start >= 0) replace(textarea, reply?.responseText ?? "", start, start + placeholder.length, "preserve");
}

function attachAll(event, files) {
  const editor = editorOf(event);
  if (!editor || !files?.length) return;
  event.preventDefault();
  for (const file of [...files]) attach(editor, file);
}

document.addEventListener("click", (event) => {
  const editor = editorOf(event);
  const button = editor && event.target.closest(".editor-bar button");
  if (button?.dataset.mode) setMode(editor, button.dataset.mode);
  else if (button) editor.querySelector("[type=file]").click();
});

document.addEventListener("change", (event) => {
  if (!event.target.matches(".editor [type=file]")) return;
  attachAll(event, event.target.files);
  event.target.value = "";
});

document.addEventListener("paste", (event) => {
  // Word processors and spreadsheets add a picture of the text that was copied.
  const { types, files } = event.clipboardData;
  if (!(types.includes("text/plain") && types.includes("text/html"))) attachAll(event, files);
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  // Also beside an editor, where a dropped file would replace the page and the draft with it.
  event.preventDefault();
  event.dataTransfer.dropEffect = editorOf(event) ? "copy" : "none";
  editorOf(event)?.classList.add("dropping");
});

for (const type of ["dragleave", "drop"]) {
  document.addEventListener(type, (event) => editorOf(event)?.classList.remove("dropping"));
}

document.addEventListener("drop", (event) => attachAll(event, event.dataTransfer.files));

document.addEventListener("keydown", (event) => {
  const { form } = event.target;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && form?.querySelector(".editor")) {
    event.preventDefault();
    form.requestSubmit();
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const uploading = form.querySelector("[data-uploading]:not([data-uploading='0'])");
  // A second Ctrl+Enter may come after the first has emptied the box.
  const empty = form.matches(".new-comment") && !form.querySelector("textarea").value.trim();
  if (!uploading && !empty) return;
  event.preventDefault();
  event.stopPropagation();
  if (uploading) toast("Wait for the upload to finish.", { level: "info" });
  else setMode(form.querySelector(".editor"), "write");
}, true);

document.addEventListener("form-saved", ({ detail: { form } }) => {
  const editor = form.querySelector(".editor:has(textarea[hidden])");
  if (editor) setMode(editor, "write");
});
