// Conveniences on the account, project and milestone pages, which all work without them.

import { toast } from "./toasts.js";

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy-secret]");
  if (!button) return;
  const box = button.previousElementSibling;
  box.select();
  // Browsers offer the clipboard on HTTPS and localhost only.
  await navigator.clipboard?.writeText(box.value);
  toast(navigator.clipboard ? "Copied" : "Selected: copy it with the keyboard");
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
});
