// The server keeps nothing, so the file stays here and goes with every question.
"use strict";

const byId = (id) => document.getElementById(id);
const SMALLEST_DRAG = 6; // screen pixels; less is a click
const KEY_STEP = 0.02; // of the picture's side
let file = null;
let page = 1;
let pending = null;

function say(message, isProblem = false) {
  byId("status").textContent = message;
  byId("status").className = isProblem ? "note" : "quiet";
}

// Resolves to the answer's HTML, or to null if there is none or a newer question has replaced this one.
async function ask(query) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  say("Reading…");
  try {
    const response = await fetch(`/identify?${new URLSearchParams({ page, ...query })}`, { method: "POST", body: file, signal });
    const text = await response.text();
    say(response.ok ? file.name : `${file.name}: ${text}`, !response.ok);
    return response.ok ? text : null;
  } catch {
    if (!signal.aborted) say("There was no answer. Is `fontid serve` still running, and is this a file?", true);
    return null;
  }
}

function open(chosen) {
  if (!chosen) return;
  byId("answer").replaceChildren();
  byId("pages").hidden = true;
  if (chosen.size > document.body.dataset.limit) {
    pending?.abort();
    say(`${chosen.name}: the file is over ${document.body.dataset.limit / 1e6} MB`, true);
    return;
  }
  file = chosen;
  showPage(1);
}

async function showPage(number) {
  page = number;
  const html = await ask({});
  if (html === null) return;
  byId("answer").innerHTML = html;
  const { pages, width, height } = document.querySelector(".page").dataset;
  byId("pages").hidden = pages < 2;
  byId("place").textContent = `Page ${page} of ${pages}`;
  byId("previous").disabled = page === 1;
  byId("next").disabled = page >= pages;
  allowBoxes(document.querySelector("figure"), width, height);
}

function showFont(card) {
  card.open = true;
  card.querySelector("summary").focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

// A box is two corners, each in parts of the picture's width and height.
function allowBoxes(figure, width, height) {
  const frame = Object.assign(document.createElement("div"), { className: "box", hidden: true });
  let corners = [0.3, 0.1, 0.7, 0.2];
  let press = null;
  figure.append(frame);
  figure.tabIndex = 0;
  figure.setAttribute("aria-describedby", "hint");

  function draw() {
    corners = corners.map((value) => Math.min(Math.max(value, 0), 1));
    const [x1, y1, x2, y2] = corners;
    const box = [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)];
    ["left", "top", "width", "height"].forEach((side, index) => (frame.style[side] = `${100 * box[index]}%`));
    frame.hidden = false;
    return box;
  }

  async function submit() {
    const box = draw().map((value, index) => Math.max(Math.round(value * (index % 2 ? height : width)), index < 2 ? 0 : 1));
    const html = await ask({ box });
    if (html === null) return;
    document.querySelectorAll(".font[open]").forEach((card) => (card.open = false));
    byId("boxed").innerHTML = html;
    byId("boxed").firstElementChild.scrollIntoView({ block: "nearest" });
  }

  function place(event) {
    const bounds = figure.getBoundingClientRect();
    return [(event.clientX - bounds.left) / bounds.width, (event.clientY - bounds.top) / bounds.height];
  }

  figure.onpointerdown = (event) => (press = event.button ? null : { event, at: place(event), dragged: false });
  figure.onpointermove = (event) => {
    if (!press || !event.buttons) return;
    press.dragged ||= Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY) > SMALLEST_DRAG;
    if (!press.dragged) return;
    figure.setPointerCapture(event.pointerId);
    corners = [...press.at, ...place(event)];
    draw();
  };
  figure.onpointerup = () => {
    if (press?.dragged) submit();
    press = null;
  };
  figure.ondragstart = () => false;
  figure.onclick = (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    frame.hidden = true;
    showFont(document.querySelector(link.getAttribute("href")));
  };
  figure.onkeydown = (event) => {
    const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (event.target !== figure) return;
    if (event.key === "Enter") submit();
    if (!move) return;
    event.preventDefault();
    corners = corners.map((value, index) => (event.shiftKey && index < 2 ? value : value + KEY_STEP * move[index % 2]));
    draw();
  };
}

byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  open(target.files[0]);
  target.value = "";
};
byId("previous").onclick = () => showPage(page - 1);
byId("next").onclick = () => showPage(page + 1);
document.onpaste = (event) => open(event.clipboardData.files[0]);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  open(event.dataTransfer.files[0]);
};
document.oninput = ({ target }) => {
  for (const specimen of target.closest(".font")?.querySelectorAll(".specimen") ?? []) {
    const address = new URL(specimen.src);
    address.searchParams.set("text", target.value);
    specimen.src = address;
  }
};
document.addEventListener("toggle", ({ target }) => {
  document.querySelector(`svg a[href="#${target.id}"]`)?.classList.toggle("chosen", target.open);
}, true);
