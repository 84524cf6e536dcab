// The server draws every view. This adds live updates, the keyboard and undo.

const POLL_MS = 1500;
const HOLD_MS = 4000; // An approval cannot be taken back, so it waits this long before it is sent.
const TOAST_MS = 8000;

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const isField = (element) => element?.matches("input, textarea, select");

// The selected suggestion

const cards = () => $$(".suggestion:not([hidden])");
const selected = () => $(".suggestion.selected:not([hidden])");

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

function setAside(card) {
  const all = cards();
  const place = all.indexOf(card);
  document.activeElement.blur();
  card.hidden = true;
  card.dataset.keep = "";
  select(all[place + 1] ?? all[place - 1]);
}

function bringBack({ id }) {
  const card = document.getElementById(id);
  if (!card) return;
  card.hidden = false;
  if (!card.matches(".editing")) delete card.dataset.keep;
  select(card);
}

// Live updates

let latestRefresh = 0;

/** Draw the view again, keeping what is being typed or held, what is unfolded, and the focus. */
async function refresh() {
  const mine = ++latestRefresh;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (mine !== latestRefresh || !$("#frame", fresh)) return;
  const focused = document.activeElement;
  const focusedId = focused.closest("[id]")?.id;
  const was = selected();
  const wasEmpty = !cards().length;
  // A field that lost the focus would turn the next letters typed into decisions.
  for (const kept of $$("[data-keep], form.bar:focus-within, #search:focus-within")) {
    fresh.getElementById(kept.id)?.replaceWith(kept);
  }
  for (const open of $$("details[open]")) fresh.getElementById(open.id)?.setAttribute("open", "");
  $("#frame").replaceWith($("#frame", fresh));
  document.title = fresh.title;
  // If someone else settled the selected one, select none: the next key must not land on another.
  select(wasEmpty ? cards()[0] : document.getElementById(was?.id), { focus: false });
  (focused.isConnected ? focused : document.getElementById(focusedId))?.focus({ preventScroll: true });
}

async function poll() {
  try {
    if (document.hidden) return;
    const response = await fetch(document.body.dataset.poll);
    if (!response.ok) throw new Error(response.statusText);
    const generation = await response.json();
    const drawn = $("#frame").dataset.generation;
    $("#offline").hidden = true;
    const isTyping = isField(document.activeElement) && document.activeElement.value;
    if (drawn && drawn !== String(generation) && !isTyping && !$("main:active")) await refresh();
  } catch {
    $("#offline").hidden = false;
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

// Actions

let toastTimer;

function toast(message, { undo = null, kind = "" } = {}) {
  const box = $("#toast");
  $("span", box).textContent = message;
  Object.assign($("button", box), { hidden: !undo, onclick: undo });
  Object.assign(box, { hidden: false, className: kind });
  for (const countdown of box.getAnimations({ subtree: true })) countdown.currentTime = 0;
  clearTimeout(toastTimer);
  if (kind !== "failed") toastTimer = setTimeout(() => (box.hidden = true), TOAST_MS);
}

$("#toast").addEventListener("click", ({ currentTarget: box }) => (box.hidden ||= box.matches(".failed")));

async function post(url, body) {
  const headers = { Accept: "application/json" };
  // Only a small body may outlive the page.
  const keepalive = String(body).length < 60_000;
  const response = await fetch(url, { method: "POST", body, headers, keepalive }).catch(() => {
    throw new Error("The server did not answer, so that may not have been saved.");
  });
  const isJson = response.headers.get("content-type") === "application/json";
  const reply = isJson ? await response.json() : { message: await response.text() };
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

let inFlight = Promise.resolve();
let newestAction = 0;

/** Only the newest action's success is announced, so that Undo always means the last thing done. */
function send(url, body, { card = null, form = null, mine = ++newestAction } = {}) {
  if (mine === newestAction) $("#toast").hidden = true;
  const sent = post(url, body);
  inFlight = Promise.allSettled([inFlight, sent]);
  return sent.then(
    async ({ message, reopens }) => {
      const undo = reopens === null ? null : () => reopen(reopens);
      if (mine === newestAction) toast(message, { undo });
      for (const done of [card, form]) delete done?.dataset.keep;
      if (form?.matches(".bar")) form.reset();
      await refresh();
    },
    (error) => {
      toast(error.message, { kind: "failed" });
      if (card) bringBack(card);
    },
  );
}

async function reopen(id) {
  await send(document.body.dataset.reopen, new URLSearchParams({ id }));
  bringBack({ id: `s${id}` });
}

let held = null;

function release() {
  clearTimeout(held?.timer);
  const approval = held;
  held = null;
  approval?.send();
}

function hold(label, url, body, card) {
  const mine = ++newestAction;
  held = { timer: setTimeout(release, HOLD_MS), send: () => send(url, body, { card, mine }) };
  const undo = () => {
    clearTimeout(held.timer);
    held = null;
    bringBack(card);
    toast("Stopped. Nothing was saved.");
  };
  toast(`${label} in ${HOLD_MS / 1000} seconds. After that it cannot be undone.`, { undo, kind: "holding" });
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  release();
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form));
  const label = submitter?.dataset.hold ?? form.dataset.hold;
  const card = label || submitter?.matches("[data-settles]") ? form.closest(".suggestion") : null;
  if (card) setAside(card);
  if (label) hold(label, url, body, card);
  else send(url, body, { card, form });
});

// Leaving sends a held approval. A link waits for it, so that the next view shows the new fact.
addEventListener("pagehide", release);
document.addEventListener("visibilitychange", release);
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !held || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  release();
  await inFlight;
  location.assign(link.getAttribute("href"));
});

// Editing

document.addEventListener("click", ({ target }) => {
  const card = target.closest(".suggestion");
  if (card && !target.closest("button")) select(card, { focus: false });
  if (target.closest("[data-edit]")) {
    card.classList.add("editing");
    card.dataset.keep = "";
    const text = $("textarea", card);
    text.focus();
    text.setSelectionRange(text.value.length, text.value.length);
  }
});

document.addEventListener("focusin", ({ target }) => {
  if (target.closest(".suggestion")) select(target.closest(".suggestion"), { focus: false });
});

document.addEventListener("reset", ({ target }) => {
  const card = target.closest(".suggestion");
  card?.classList.remove("editing");
  if (card) bringBack(card);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.hasAttribute("id")) target.form.dataset.keep = "";
  if (target.dataset.sets) slide(target);
});

// The two clocks

function slide({ value, dataset: { sets, start, stop } }) {
  const time = new Date(1000 * (Number(start) + ((stop - start) * value) / 100));
  $("#clocks").elements[sets].value = time.toISOString().slice(0, 19).replace("T", " ");
  for (const line of $$(`.${sets} .cursor`)) for (const x of ["x1", "x2"]) line.setAttribute(x, `${value}%`);
}

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.sets) return;
  history.replaceState(null, "", `?${new URLSearchParams(new FormData($("#clocks")))}`);
  delete $("#clocks").dataset.keep;
  refresh();
});

// The keyboard

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const editor = $(".editing.selected:not([hidden]) .editor");
  if (event.isComposing) return;
  if (key === "Escape") return editor ? editor.reset() : target.blur();
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return editor?.requestSubmit();
  if (isField(target) || event.ctrlKey || event.metaKey || event.altKey) return;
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

const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);
select(cards()[0], { focus: false });
$("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
setTimeout(poll, POLL_MS);
