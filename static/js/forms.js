// Forms, and links with hx- attributes: each is sent in its turn, and once.

import { visit } from "./navigation.js";
import { inTurn } from "./queue.js";
import { csrfToken, exchange, isSignedOut, newOnce } from "./requests.js";

const SHOWN_REFUSALS = [409, 422]; // The form comes back, and says what is wrong.

const redirectOf = (xhr) => xhr.getResponseHeader("HX-Redirect");

async function send(element, issue) {
  const reply = await exchange(element, issue, { accept: ({ status }) => SHOWN_REFUSALS.includes(status) });
  if (!reply) return false;
  const isSaved = !SHOWN_REFUSALS.includes(reply.status);
  if (element.matches("form") && isSaved) {
    // A form that is about to be left keeps its `once`, in case the next page fails to load.
    if (element.elements.once && !redirectOf(reply)) element.elements.once.value = newOnce();
    document.dispatchEvent(new CustomEvent("form-saved", { detail: { form: element, next: redirectOf(reply) } }));
  }
  if (redirectOf(reply) && !(await visit(redirectOf(reply)))) return false;
  return isSaved;
}

// A text is finished when it is sent, so the keys after that are shortcuts however slow the reply.
function occupy(element) {
  const [focused, isText] = [document.activeElement, Boolean(element.querySelector(".editor"))];
  Object.assign(element, { ariaBusy: "true", inert: isText });
  if (isText && element.contains(focused)) focused.blur();
  return () => {
    Object.assign(element, { ariaBusy: null, inert: false });
    if (isText && document.activeElement === document.body) focused.focus(); // If it was not saved.
  };
}

document.addEventListener("htmx:confirm", (event) => {
  const { elt: element, etc, issueRequest, triggeringEvent } = event.detail;
  if (etc.handler) return; // A script's own request.
  event.preventDefault();
  const issue = () => issueRequest()?.catch(() => {}); // `exchange` reports a failure.
  if (!["submit", "click"].includes(triggeringEvent?.type)) {
    exchange(element, issue);
  } else if (!element.ariaBusy) {
    const release = occupy(element);
    inTurn(() => send(element, issue).finally(release), release);
  }
});

// htmx would swap the sign-in page in, and follow a redirect with a full page load.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, requestConfig } = event.detail;
  if (isSignedOut(xhr) || (redirectOf(xhr) && requestConfig.elt.ariaBusy)) event.preventDefault();
});

document.addEventListener("submit", ({ target }) => {
  const input = target.elements.csrfmiddlewaretoken;
  if (input) input.value = csrfToken() ?? input.value;
}, true);

// The second half of a double click would land on whatever the first has put there: Reopen in the
// place of Close, or the backdrop of a dialog.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button, dialog, .toast")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
