// What every page does: report the time zone, and work its menus and dialogs.

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `time_zone=${timeZone}; path=/; max-age=31536000; samesite=lax`;

// A key that an input method takes is no shortcut. Safari ends the composition first, and marks its
// last key only by that code.
addEventListener("keydown", (event) => (event.isComposing || event.keyCode === 229) && event.stopImmediatePropagation(), { capture: true });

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
