// Which suggestion is selected, and the keyboard.

import { $, $$, isField, on } from "./dom.js";

const cards = () => $$(".suggestion:not(.aside)");
const selected = () => $(".suggestion.selected:not(.aside)");

function select(card, { focus = true } = {}) {
  for (const each of $$(".selected")) each.classList.remove("selected");
  card?.classList.add("selected");
  if (focus) {
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest" });
  }
}

function step(by) {
  const all = cards();
  select(all[all.indexOf(selected()) + by] ?? selected() ?? all[0]);
}

export function setAside(card) {
  const all = cards();
  const place = all.indexOf(card);
  document.activeElement.blur();
  card.classList.add("aside");
  select(all[place + 1] ?? all[place - 1]);
}

export function bringBack(card, options) {
  card?.classList.remove("aside");
  if (card?.isConnected && options?.select !== false) select(card);
}

for (const type of ["click", "focusin"]) {
  on(type, ({ target }) => {
    const card = target.closest(".suggestion:not(.aside)");
    if (card) select(card, { focus: false });
  });
}

// If someone else settled the selected card, none is selected: the next key must not land on another.
on("redrawn", ({ detail }) => detail.hadCards || select(cards()[0], { focus: false }));

on("keydown", (event) => {
  const { target, key } = event;
  const editor = target.closest(".editor") ?? $(".editing.selected:not(.aside) .editor");
  if (event.isComposing) return;
  if (key === "Escape") return editor ? editor.reset() : target.blur();
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return editor && $(".primary", editor).click();
  if (isField(target) || target.closest(".editor") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  if (event.repeat) return;
  const control = $$(`[data-key="${CSS.escape(key)}"]`).find(
    (each) => each.offsetParent && [null, selected()].includes(each.closest(".suggestion")),
  );
  if (!control) return;
  event.preventDefault();
  if (isField(control)) control.focus();
  else control.click();
});

select(cards()[0], { focus: false });
