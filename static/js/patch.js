// Brings parts of the page in line with a reply, changing only the nodes that differ.
// Most of a keystroke's reply is like the last, and styling new nodes takes several frames.

// Each element at the top of `reply` stands for the one in the page that has its id.
export function patch(reply) {
  for (const part of reply.children) {
    const shown = document.getElementById(part.id);
    if (part.hasAttribute("data-content-only")) shown && matchChildren(shown, part);
    else if (shown) matchElement(shown, part);
  }
}

function matchElement(shown, fresh) {
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const name of fresh.getAttributeNames()) {
    const value = fresh.getAttribute(name);
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  matchChildren(shown, fresh);
}

function matchChildren(parent, freshParent) {
  let shown = parent.firstChild;
  for (let fresh = freshParent.firstChild; fresh; ) {
    const [nextShown, nextFresh] = [shown?.nextSibling, fresh.nextSibling];
    if (!shown) parent.append(fresh);
    else if (!shown.isEqualNode(fresh)) matchNode(shown, fresh);
    [shown, fresh] = [nextShown, nextFresh];
  }
  while (shown) {
    const next = shown.nextSibling;
    shown.remove();
    shown = next;
  }
}

function matchNode(shown, fresh) {
  // The focus must not stay on a control that has come to mean something else.
  if (shown.nodeName !== fresh.nodeName || shown === document.activeElement) shown.replaceWith(fresh);
  else if (shown.nodeType === Node.TEXT_NODE) shown.data = fresh.data;
  else matchElement(shown, fresh);
}
