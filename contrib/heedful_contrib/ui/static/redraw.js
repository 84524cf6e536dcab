// Keeps the page in step with the memory. The view is fetched again and changed in place, so that the
// focus, the caret and what is unfolded stay as they are. What someone is typing is never redrawn.

import { $, $$, idOf, isField, on, stamp } from "./dom.js";

const POLL_MS = 1500;
const OWN_CLASSES = ["selected", "editing", "aside", "edited", "sending"]; // Set by scripts, not the server.

const inUse = () => $$("form[id]").filter((form) => form.matches(".edited") || isField($(":focus", form)));

function copyAttributes(old, fresh) {
  for (const name of OWN_CLASSES) if (old.classList.contains(name)) fresh.classList.add(name);
  if (old.matches("details")) fresh.open = old.open;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old.matches("[type=range]:not(:active)")) old.value = fresh.value;
}

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else if (!old.matches("[data-own], form.edited")) {
    copyAttributes(old, fresh);
    const kind = (node) => `${node.nodeName} ${idOf(node)} ${node.getAttribute?.("name")}`;
    const spare = Map.groupBy(old.childNodes, kind);
    const children = [...fresh.childNodes].map((child) => {
      const twin = spare.get(kind(child))?.shift();
      return twin ? morph(twin, child) : child;
    });
    for (const left of [...spare.values()].flat()) left.remove();
    children.forEach((child, place) => old.childNodes[place] === child || old.insertBefore(child, old.childNodes[place] ?? null));
  }
  return old;
}

/** A form in use outlives what it was about. Otherwise the next letters typed would be taken for decisions. */
function rescue(form) {
  const twin = document.getElementById(idOf(form));
  if (twin) return twin.replaceWith(form);
  if (!$("textarea", form)) return;
  const stray = stamp("stray");
  stray.append(form);
  $("#strays").append(stray);
  stray.scrollIntoView({ block: "nearest" });
}

on("reset", ({ target }) => target.closest(".stray")?.remove());

let latest = 0;
let drawnAt = Date.now();

export async function redraw() {
  const mine = ++latest;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (mine !== latest || response.status >= 500 || !$("#frame", fresh)) return;
  const [focused, forms, cards] = [document.activeElement, inUse(), $$(".suggestion")];
  morph($("#frame"), $("#frame", fresh));
  for (const form of forms) if (!form.isConnected) rescue(form);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  document.title = fresh.title;
  drawnAt = Date.now();
  document.dispatchEvent(new CustomEvent("redrawn", { detail: { hadCards: cards.length > 0 } }));
}

async function poll() {
  try {
    if (document.hidden) return;
    const response = await fetch(document.body.dataset.poll, { headers: { Accept: "application/json" } });
    if (!response.ok && response.status !== 404) throw new Error(response.statusText);
    const current = response.ok ? String(await response.json()) : "deleted";
    const { generation, freshFor } = $("#frame").dataset;
    const expired = freshFor && Date.now() - drawnAt > 1000 * freshFor;
    if (generation && (generation !== current || expired)) await redraw();
    $("#offline").hidden = true;
  } catch {
    $("#offline").hidden = false;
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

setTimeout(poll, POLL_MS);
