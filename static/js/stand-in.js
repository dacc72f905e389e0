// A text field that has yet to load takes no keys, and they would act as shortcuts. So a stand-in
// opens at once, and hands over what was typed in it when the real field is there.

import { dropSteps, step } from "./queue.js";
import { toast } from "./toasts.js";

// Stands for whatever the real field holds, so that Home, End and Ctrl+A mean the same in both.
const UNKNOWN = "\u2060";

// Stands in the search box where Tab came before the completion that it was meant for.
export const EARLY_TAB = "\u2063";

export function focusAtEnd(field) {
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
}

// `open` runs as a step, and gives the real fields or a promise of them: one for each of `tags`.
// `seed` is what the first is thought to hold. One that `repeats` stays open after it is sent.
export function standIn({ label, note, tags = ["input"], seed = UNKNOWN, repeats = false, atStart = false, completes = false, open }) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "stand-in", ariaLabel: label });
  const inputs = tags.map((tag) => Object.assign(document.createElement(tag), { ariaLabel: label, autocomplete: "off" }));
  const [first] = inputs;
  const sent = []; // The texts of each time that it was sent.
  const pasted = new DataTransfer();
  let fields, composition;

  function send() {
    sent.push(inputs.map(({ value }) => value));
    for (const input of inputs) input.value = "";
    if (!repeats) dialog.close();
  }

  // Returns how much longer the real text is than the seed.
  function fill(texts) {
    const growth = fields[0].value.length - seed.length;
    texts.forEach((text, place) => {
      const field = fields[place];
      if (text === (place ? "" : seed)) return;
      field.value = place ? text + field.value : text.replace(seed, () => field.value);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
    return growth;
  }

  function handOver() {
    if (!fields?.[0]) return giveUp();
    const place = Math.max(inputs.indexOf(document.activeElement), 0);
    const [{ value, selectionStart, selectionEnd }, wasOpen] = [inputs[place], dialog.open];
    const seedEnd = place || !value.includes(seed) ? Infinity : value.indexOf(seed) + seed.length;
    dialog.close();
    dialog.remove();
    if (pasted.files.length) fields.at(-1).dispatchEvent(new ClipboardEvent("paste", { clipboardData: pasted, bubbles: true }));
    // An edit of a seed that was out of date would bring the old text back unseen.
    if (seed !== UNKNOWN && seed !== fields[0].value && sent.some(([text]) => !text.includes(seed))) {
      toast(`Not saved yet, since it has become “${fields[0].value}”.`, { level: "error" });
      fill(sent[0]);
      fields[0].focus();
      return dropSteps();
    }
    for (const texts of sent) {
      fill(texts);
      fields[0].form.requestSubmit();
    }
    if (sent.length && !repeats) return;
    const growth = fill(inputs.map((input) => input.value));
    if (!wasOpen) return fields.forEach((field) => field.blur());
    fields[place].focus();
    fields[place].setSelectionRange(...[selectionStart, selectionEnd].map((at) => (at >= seedEnd ? at + growth : at)));
  }

  // It stays open while someone is typing in it, or the rest of their text would act as keys.
  function giveUp() {
    function report() {
      const texts = [...sent.flat(), ...inputs.map(({ value }) => value)].filter((text) => text !== seed);
      const lost = texts.join("\n").replaceAll(UNKNOWN, "").trim();
      if (lost) toast(`This was not saved: ${lost}`, { level: "error" });
      dialog.remove();
    }
    if (!dialog.open) return report();
    dialog.firstChild.textContent = `${label} is not possible here or now. Esc closes this.`;
    dialog.addEventListener("close", report);
  }

  dialog.addEventListener("keydown", (event) => {
    const isSending = event.key === "Enter" && (event.ctrlKey || event.metaKey || event.target.matches("input"));
    const isCompleting = event.key === "Tab" && !inputs[1];
    if (!dialog.open || !(isSending || isCompleting)) return;
    event.preventDefault();
    if (isSending) send();
    else if (completes) document.execCommand("insertText", false, EARLY_TAB);
  });
  dialog.addEventListener("paste", ({ clipboardData }) => [...clipboardData.files].forEach((file) => pasted.items.add(file)));
  dialog.addEventListener("compositionstart", () => {
    composition = new Promise((resolve) => dialog.addEventListener("compositionend", () => setTimeout(resolve), { once: true }));
  });
  // Backspace cannot take the last letter of a text that is not known, and must not take it all.
  first.addEventListener("beforeinput", (event) => {
    const isAfterUnknown = first.value[first.selectionEnd - 1] === UNKNOWN && first.selectionStart === first.selectionEnd;
    if (isAfterUnknown && event.inputType.endsWith("Backward")) event.preventDefault();
  });

  first.value = seed;
  dialog.append(Object.assign(document.createElement("h2"), { textContent: [label, note].filter(Boolean).join(" · ") }), ...inputs);
  document.body.append(dialog);
  document.activeElement.blur(); // Closing a dialog would give it the focus back.
  dialog.showModal();
  focusAtEnd(first);
  if (atStart) first.setSelectionRange(0, 0);
  step(async () => {
    fields = await open();
    await composition;
    return Boolean(fields?.[0]);
  });
  step(handOver, giveUp);
}
