// A font's card: its specimens in her words, and the match that lies over the picture.

import { ask, byId, cancel, say } from "./asking.js";
import { lay, reveal, zoomOn } from "./stage.js";

const TYPING_PAUSE = 150; // milliseconds
const panel = byId("panel");
const grounds = new WeakMap();
const fontOf = (card) => JSON.parse(card.dataset.font);
const faceOf = (row) => JSON.parse(row.dataset.face);
const wordsOf = (card) => card.querySelector(".words input").value;
let typing = null;

// The upright rectangle around a card's crop, on the page.
export function boundsOf(card) {
  const { mapping: [a, b, c, d, x, y], sides: [width, height] } = fontOf(card);
  const xs = [x, x + a * width, x + c * height, x + a * width + c * height];
  const ys = [y, y + b * width, y + d * height, y + b * width + d * height];
  const [left, top] = [xs, ys].map((own) => Math.max(Math.min(...own), 0));
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top].map(Math.round);
}

export const lessonBox = (card) => fontOf(card).box ?? boundsOf(card);

export function openCard(card) {
  if (!card) return;
  card.open = true;
  card.scrollIntoView({ block: "start" });
}

async function drawSpecimens(card) {
  const rows = [...card.querySelectorAll("[data-face]")].filter((row) => !row.closest(".alternatives:not([open])"));
  const { script, spacing, indent, ems } = fontOf(card);
  const question = { faces: rows.map(faceOf), text: wordsOf(card), script, spacing, indent };
  const answer = await ask("specimens", "/specimens", question, "json");
  if (!answer) return;
  card.classList.toggle("stale", Boolean(answer.problem));
  if (answer.problem) return say(`The specimens could not be drawn: ${answer.problem}`, "problem");
  if (byId("status").textContent.startsWith("The specimens")) say();
  answer.body.forEach(({ url, ems, note }, index) => {
    const image = rows[index].querySelector(".specimen");
    image.hidden = !url;
    if (url) image.src = url;
    image.style.setProperty("--ems", ems);
    rows[index].querySelector(":scope > p .caveat").textContent = note;
  });
  card.style.setProperty("--widest", Math.max(ems, ...answer.body.map((own) => own.ems)));
}

async function layOver(card) {
  const controls = card.querySelector(".chosen");
  const font = fontOf(card);
  const crop = card.querySelector(".crop").src;
  const question = { font, crop, face: faceOf(controls.parentElement), text: wordsOf(card), ground: !grounds.has(card) };
  const answer = await ask("overlay", "/overlay", question, "json");
  if (!answer || !card.open || !card.isConnected) return;
  const { setting = "", css = "", note = "", ground, ink, tint, place } = answer.body ?? {};
  if (ground) grounds.set(card, ground);
  controls.querySelector(".setting").textContent = setting;
  const unbroken = (text) => [Object.assign(document.createElement("span"), { textContent: text }), " "];
  controls.querySelector("code").replaceChildren(...css.split(/(?<=;) /).flatMap(unbroken));
  controls.querySelector(".copy").disabled = !css;
  controls.querySelector(".caveat").textContent = answer.problem ? `It could not be measured: ${answer.problem}` : note;
  lay(font.mapping, ink && [["ground", grounds.get(card), [0, 0, ...font.sides]], ["ink", ink, place], ["tint", tint, place]]);
}

function choose(row) {
  const card = row.closest(".font");
  const controls = card.querySelector(".chosen");
  const style = JSON.stringify(faceOf(row)[1]);
  const options = JSON.parse(row.dataset.styles).map(([own, name]) => new Option(name, JSON.stringify(own)));
  controls.querySelector("select").replaceChildren(...options);
  controls.querySelector("select").value = style;
  controls.hidden = false;
  row.append(controls);
  for (const button of card.querySelectorAll(".pick")) button.ariaPressed = row.contains(button);
  layOver(card);
}

panel.addEventListener("toggle", ({ target }) => {
  const card = target.closest(".font");
  for (const chip of panel.querySelectorAll(".chips button")) chip.ariaPressed = byId(chip.value).open;
  if (!panel.querySelector(".font[open]")) {
    cancel("overlay");
    lay();
  }
  if (!target.open || !card.open) return;
  drawSpecimens(card);
  if (target !== card) return;
  lay();
  choose(card.querySelector("[data-face]:has(.chosen)") ?? card.querySelector("[data-face]"));
  reveal(boundsOf(card));
}, true);

panel.addEventListener("click", async ({ target }) => {
  const row = target.closest("[data-face]");
  const chip = target.closest(".chips button");
  if (chip) openCard(byId(chip.value));
  if (row && !target.closest("a, .chosen")) choose(row);
  if (!target.matches(".copy")) return;
  const code = row.querySelector("code");
  try {
    await navigator.clipboard.writeText(code.textContent.trim());
    say("The CSS is copied.");
  } catch {
    getSelection().selectAllChildren(code);
    say("The browser would not copy it, so it is selected.");
  }
});

panel.addEventListener("input", ({ target }) => {
  const card = target.closest(".font");
  if (target.matches("select")) {
    const row = target.closest("[data-face]");
    row.dataset.face = JSON.stringify(faceOf(row).with(1, JSON.parse(target.value)));
    row.querySelector(".style").textContent = target.selectedOptions[0].text;
  } else if (!target.closest(".words")) return;
  clearTimeout(typing);
  typing = setTimeout(() => card.open && [drawSpecimens(card), layOver(card)], TYPING_PAUSE);
});

byId("closer").onclick = () => {
  const card = panel.querySelector(".font[open]");
  if (card) zoomOn(boundsOf(card));
};
