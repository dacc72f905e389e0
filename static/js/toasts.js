// Short messages in a corner of the page. An error stays until it is dismissed or its cause goes.

const MILLISECONDS = 6000;

const toasts = document.getElementById("toasts");
const template = document.getElementById("toast").content.firstElementChild;

// `link` holds the properties of a link to end with. `topic` names what an error is about.
export function toast(text, { level = "success", link, topic = text } = {}) {
  const fresh = template.cloneNode(true);
  fresh.classList.add(level);
  fresh.dataset.topic = topic;
  fresh.firstElementChild.append(text);
  if (link) fresh.firstElementChild.append(" ", Object.assign(document.createElement("a"), link));
  for (const earlier of [...toasts.children]) {
    const matters = earlier.matches(".error") || (level !== "success" && earlier.querySelector("a"));
    if (!matters || earlier.dataset.topic === topic || earlier.textContent === fresh.textContent) earlier.remove();
  }
  // A modal dialog covers everything outside it.
  (document.querySelector("dialog:modal:not(.stand-in)") ?? document.body).append(toasts);
  toasts.append(fresh);
  if (level !== "error") setTimeout(() => fresh.remove(), MILLISECONDS);
}

// `topic` is one, or a pattern for several.
export function clearErrors(topic) {
  for (const error of toasts.querySelectorAll(".error")) {
    if (topic.test?.(error.dataset.topic) ?? error.dataset.topic === topic) error.remove();
  }
}

document.addEventListener("close", () => document.body.append(toasts), true);
