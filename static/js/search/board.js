// The board: moving a card by mouse, touch or key, and showing other people's changes.

import { setField } from "../items/quick-edit.js";
import { allSaved, isSaving, save, step } from "../queue.js";

const POLL_MILLISECONDS = 3000;
const SLACK = 5; // Pixels that a click may wander before it is a drag.
const EDGE = 48; // Pixels from the board's edge within which a drag scrolls it.

export function runBoard(search, list) {
  const { root, signal } = search;
  const board = () => root.querySelector("#board");
  let isDragging = false;

  function move(card, column) {
    const from = card.closest(".column");
    if (!column || column === from) return;
    const [{ field }, keys] = [board().dataset, [card.dataset.item]];
    column.querySelector("ol").prepend(card);
    list.release(keys, { isMoved: true });
    list.refocus();
    save(() => setField(field, keys, { value: column.dataset.value, instead_of: from.dataset.value }));
  }

  function drag(card, start) {
    const { left, top, width } = card.getBoundingClientRect();
    const ended = new AbortController();
    let carried, target, pointer, frame;

    function follow() {
      const { clientX: x, clientY: y } = pointer;
      const edges = board().getBoundingClientRect();
      board().scrollBy(12 * ((x > edges.right - EDGE) - (x < edges.left + EDGE)), 0);
      carried.style.translate = `${left + x - start.clientX}px ${top + y - start.clientY}px`;
      target?.classList.remove("target");
      target = document.elementFromPoint(x, y)?.closest(".column");
      target?.classList.add("target");
      frame = requestAnimationFrame(follow);
    }

    function lift() {
      carried = Object.assign(card.cloneNode(true), { id: "", className: "row carried", inert: true });
      carried.style.width = `${width}px`;
      board().append(carried);
      card.classList.add("lifted");
      isDragging = true;
    }

    function end(isDropped) {
      ended.abort();
      if (!carried) return;
      cancelAnimationFrame(frame);
      carried.remove();
      card.classList.remove("lifted");
      target?.classList.remove("target");
      isDragging = false;
      // The button's release is no click on the card's link.
      addEventListener("click", (event) => (event.preventDefault(), event.stopPropagation()), { capture: true, signal: AbortSignal.timeout(0) });
      if (isDropped && card.isConnected && list.follow(card)) move(card, target);
    }

    const on = (type, listener) => addEventListener(type, listener, { signal: AbortSignal.any([signal, ended.signal]) });
    on("pointermove", (event) => {
      pointer = event;
      if (!carried && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLACK) lift();
      cancelAnimationFrame(frame);
      if (carried) follow();
    });
    on("pointerup", () => end(true));
    on("pointercancel", () => end(false));
    on("keydown", ({ key }) => key === "Escape" && end(false));
  }

  async function poll() {
    const isQuiet = () => !isDragging && !isSaving() && search.isCurrent && !search.isCovered && !document.hidden && !document.querySelector("dialog:modal");
    const html = isQuiet() && (await search.askAgain());
    if (html && isQuiet()) search.showAgain(html);
  }

  const beside = (card, way) => card.closest(".column")[way > 0 ? "nextElementSibling" : "previousElementSibling"];

  // A finger on a card scrolls the page, so it drags by the grip.
  root.addEventListener("pointerdown", (event) => {
    const card = event.target.closest("#board[data-field] .row");
    if (card && !event.button && (event.pointerType === "mouse" || event.target.closest(".grip"))) drag(card, event);
  });

  function shift(way) {
    const card = root.querySelector(".finder:not(.opened) #board[data-field] .current");
    if (card) move(card, beside(card, way));
  }

  // Another edit may be about to move the card, and the key means its column after that.
  root.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.shift) return;
    const way = Number(dataset.shift);
    step(() => (list.isBehind ? allSaved().then(() => search.loaded()).then((isLoaded) => isLoaded && shift(way)) : shift(way)));
  });

  function goAcross(way) {
    const card = root.querySelector("#board .current");
    let column = card && beside(card, way);
    while (column && !column.querySelector(".row")) column = beside(column, way);
    const cards = column?.querySelectorAll(".row");
    if (cards) list.follow(cards[Math.min([...card.parentElement.children].indexOf(card), cards.length - 1)]);
  }

  search.on("keydown", (event) => {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!way || !list.takesArrows(event)) return;
    event.preventDefault();
    step(() => (event.shiftKey ? root.querySelector(`[data-shift="${way}"]`)?.click() : goAcross(way)));
  });

  const timer = setInterval(poll, POLL_MILLISECONDS);
  signal.addEventListener("abort", () => clearInterval(timer));
  search.on("visibilitychange", poll);
}
