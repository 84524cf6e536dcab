// What came of an action. News gives way to later news, but a failure stays until it is closed or retried.

import { $, $$, stamp } from "./dom.js";

const NEWS_MS = 8000;
let timer;

function write(line, about, message) {
  Object.assign($("b", line), { textContent: about ?? "", dir: "auto" });
  $("span span", line).textContent = message;
}

export function hideNews() {
  $("#news").hidden = true;
}

/** `offer` is a button: its `label`, and what to `run`. */
export function tell(about, message, { offer = null, kind = "" } = {}) {
  const news = $("#news");
  write(news, about, message);
  const button = Object.assign($("button", news), { hidden: !offer, onclick: offer?.run, textContent: offer?.label });
  button.dataset.key = { Undo: "u", Research: "f" }[offer?.label] ?? "";
  Object.assign(news, { hidden: false, className: kind });
  for (const countdown of news.getAnimations({ subtree: true })) countdown.currentTime = 0;
  clearTimeout(timer);
  timer = setTimeout(hideNews, NEWS_MS);
}

export function fail(about, message) {
  const line = stamp("failure");
  write(line, about, message);
  $("button", line).onclick = () => line.remove();
  $("#failures").append(line);
}

export function clearFailures(about) {
  for (const line of $$("#failures p")) if ([about, ""].includes($("b", line).textContent)) line.remove();
}
