// What every page does: report the time zone, and work its menus, dialogs and toasts.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `time_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

const TOAST_MILLISECONDS = 6000;

// Scripts dispatch this event, and the server sends it in an HX-Trigger header.
document.addEventListener("toast", ({ detail: { text, level = "success", link } }) => {
  const toasts = document.getElementById("toasts");
  const toast = document.getElementById("toast").content.firstElementChild.cloneNode(true);
  toast.classList.add(level);
  toast.firstElementChild.append(text);
  if (link) {
    toast.firstElementChild.append(" ", Object.assign(document.createElement("a"), link));
  }
  for (const earlier of [...toasts.children]) {
    if (earlier.textContent === toast.textContent || !earlier.matches(".error")) earlier.remove();
  }
  // A modal dialog covers everything outside it.
  (document.querySelector("dialog:modal") ?? document.body).append(toasts);
  toasts.append(toast);
  if (level !== "error") setTimeout(() => toast.remove(), TOAST_MILLISECONDS);
});

document.addEventListener("close", () => document.body.append(document.getElementById("toasts")), true);

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (target.isConnected && !menu.contains(target)) menu.open = false;
  }
  const opener = target.closest("[data-dialog]");
  if (opener) {
    opener.closest("details.menu")?.removeAttribute("open");
    document.getElementById(opener.dataset.dialog).showModal();
  }
  const dismissed = target.closest("[data-dismiss]")?.closest("dialog, .toast, .notice");
  if (dismissed instanceof HTMLDialogElement) dismissed.close();
  else dismissed?.remove();
});

document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector("details.menu[open]");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
