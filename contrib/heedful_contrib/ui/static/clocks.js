// The sliders of an entity's two clocks.

import { $, $$, on } from "./dom.js";
import { redraw } from "./redraw.js";

on("input", ({ target: { value, dataset } }) => {
  const { sets, start, stop } = dataset;
  if (!sets) return;
  const time = new Date(1000 * (Number(start) + ((stop - start) * value) / 100));
  $("#clocks").elements[sets].value = time.toISOString().slice(0, 19).replace("T", " ");
  for (const line of $$(`.${sets} .cursor`)) for (const x of ["x1", "x2"]) line.setAttribute(x, `${value}%`);
});

on("change", ({ target }) => {
  if (!target.dataset.sets) return;
  history.replaceState(null, "", `?${new URLSearchParams(new FormData($("#clocks")))}`);
  $("#clocks").classList.remove("edited");
  redraw();
});
