// Brings the page in line with a reply, changing only the nodes that differ.

import { Idiomorph } from "../../vendor/idiomorph/idiomorph-0.8.0.esm.js";

export const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

// Each element at the top of `html` stands for the one in the page that has its id.
export function morph(html, only = "*") {
  // Most of a keystroke's reply is like the last, and the browser compares faster than a script.
  const callbacks = { beforeNodeMorphed: (shown, fresh) => !shown.isEqualNode(fresh) };
  for (const part of [...parse(html).children].filter((each) => each.matches(only))) {
    const shown = part.id && document.getElementById(part.id);
    if (part.matches("title")) document.title = part.text;
    else if (!shown) continue;
    else if (!("contentOnly" in part.dataset)) Idiomorph.morph(shown, part, { callbacks });
    else if (shown.innerHTML !== part.innerHTML) Idiomorph.morph(shown, part.childNodes, { callbacks, morphStyle: "innerHTML" });
  }
}

// A morph may give the focused tick or sort button another meaning. The focus follows the meaning,
// and the sidebar scrolls so that a tick stays under the pointer.
export function keepingFocus(root, change) {
  const focused = document.activeElement;
  if (!focused.matches(".choices input, [data-control]")) return change();
  const meaningOf = ({ dataset, name, value }) => dataset.control ?? `${name}:${value}`;
  const [meaning, { top }] = [meaningOf(focused), focused.getBoundingClientRect()];
  change();
  const twin = [...root.querySelectorAll(".choices input, [data-control]")].find((each) => meaningOf(each) === meaning);
  if (!twin) return focused.blur();
  twin.focus({ preventScroll: true });
  twin.closest("#sidebar")?.scrollBy(0, twin.getBoundingClientRect().top - top);
}
