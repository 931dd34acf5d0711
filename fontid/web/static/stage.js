// The picture: zooming and panning it, drawing a box on it, and laying a match over it.

import { byId } from "./asking.js";

const SMALLEST_DRAG = 6; // screen pixels; less is a click
const KEY_STEP = 12; // screen pixels
const SMALLEST_BOX = 4; // the picture's pixels
const ZOOM_STEP = 1.5;
const MOST_ZOOM = 16;
const MOST_FITTED = 2;
const stage = byId("stage");
const viewport = byId("viewport");
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

// Set by the page: what to do with a box, with a click on a font, and when the picture is too coarse.
export const handlers = { box() {}, font() {}, coarse() {} };
let figure = null;
let sides = [1, 1];
let zoom = 1;
let fitted = true;
let box = null; // x, y, width and height, in the picture's pixels
let press = null;

export function show(shown) {
  figure = shown;
  box = press = null;
  viewport.replaceChildren(...(shown ? [shown] : []));
  byId("tools").inert = !shown;
  if (!shown) return;
  const { width, height } = figure.querySelector("svg").viewBox.baseVal;
  sides = [width, height];
  figure.querySelector("svg").append(svg("g", { id: "overlay" }));
  figure.append(Object.assign(document.createElement("div"), { className: "box", hidden: true }));
  Object.assign(figure, { tabIndex: 0, onfocus: offerBox, onkeydown: moveBox, onclick: followLink, ondragstart: () => false });
  figure.setAttribute("aria-describedby", "hint");
  fit();
}

export function sharpen(blob) {
  const image = figure.querySelector("img");
  image.onload = () => URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
}

// `layers` are pictures with their places in a font's crop, and `mapping` leads from that to the page.
export function lay(mapping, layers = []) {
  byId("overlay")?.setAttribute("transform", `matrix(${mapping ?? [1, 0, 0, 1, 0, 0]})`);
  byId("overlay")?.replaceChildren(...layers.map(([name, href, [x, y, width, height]]) =>
    svg("image", { class: name, href, x, y, width, height, preserveAspectRatio: "none" })));
}

function svg(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function view(name) {
  stage.dataset.view = name;
  for (const button of stage.querySelectorAll("button[data-view]")) button.ariaPressed = button.dataset.view === name;
}

// Zooming

function fitting() {
  const [across, down] = [(viewport.offsetWidth - 34) / sides[0], (viewport.offsetHeight - 10) / sides[1]];
  // A long screenshot keeps a readable width, and scrolls.
  return Math.min(across, Math.max(down, sides[1] > 3 * sides[0] ? across / 2 : 0), MOST_FITTED);
}

function fit() {
  zoomTo(fitting());
  fitted = true;
}

function middle() {
  const { left, top } = viewport.getBoundingClientRect();
  return { clientX: left + viewport.clientWidth / 2, clientY: top + viewport.clientHeight / 2 };
}

function place({ clientX, clientY }) {
  const { left, top } = figure.getBoundingClientRect();
  return [(clientX - left) / zoom, (clientY - top) / zoom];
}

// The picture's `point` comes to lie under the screen's `anchor`.
function zoomTo(wanted, anchor = middle(), point = figure && place(anchor)) {
  if (!figure) return;
  zoom = clamp(wanted, Math.min(fitting(), 1), MOST_ZOOM);
  fitted = false;
  figure.style.width = `${sides[0] * zoom}px`;
  byId("fit").textContent = `${Math.round(100 * zoom)}%`;
  const [x, y] = place(anchor);
  viewport.scrollBy((point[0] - x) * zoom, (point[1] - y) * zoom);
  const { naturalWidth } = figure.querySelector("img");
  if (naturalWidth && naturalWidth < sides[0] * Math.min(zoom * devicePixelRatio, 1)) handlers.coarse();
}

export function zoomOn([x, y, width, height]) {
  const wanted = 0.85 * Math.min(viewport.clientWidth / width, viewport.clientHeight / height / 2);
  zoomTo(wanted, middle(), [x + width / 2, y + height / 2]);
}

export function reveal([x, y, width, height]) {
  const { left, top, right, bottom } = viewport.getBoundingClientRect();
  const [start, end] = [place({ clientX: left, clientY: top }), place({ clientX: right, clientY: bottom })];
  const beyond = (first, length, axis) => Math.min(Math.max(first + length - end[axis] + 24 / zoom, 0), first - start[axis] - 24 / zoom);
  viewport.scrollBy(beyond(x, width, 0) * zoom, beyond(y, height, 1) * zoom);
}

// Boxes

function drawBox(wanted) {
  const frame = figure.querySelector(".box");
  frame.hidden = !wanted;
  if (!(box = wanted)) return;
  const size = [0, 1].map((axis) => Math.min(Math.max(wanted[axis + 2], SMALLEST_BOX), sides[axis]));
  box = [...[0, 1].map((axis) => clamp(wanted[axis], 0, sides[axis] - size[axis])), ...size];
  ["left", "top", "width", "height"].forEach((side, index) => (frame.style[side] = `${(100 * box[index]) / sides[index % 2]}%`));
}

function submitBox() {
  byId("boxing").ariaPressed = false;
  handlers.box(box.map(Math.round));
}

// Reached by keyboard, the picture shows a box in the middle of what is in view.
function offerBox() {
  if (box || press || !figure.matches(":focus-visible")) return;
  const [x, y] = place(middle());
  const width = 0.5 * Math.min(sides[0], viewport.clientWidth / zoom);
  view("both");
  drawBox([x - width / 2, y - width / 8, width, width / 4]);
}

function moveBox(event) {
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (event.target !== figure || event.altKey || event.metaKey) return;
  if (event.key === "Enter" && box) submitBox();
  if (!move) return;
  event.preventDefault();
  offerBox();
  if (!box) return;
  const moved = [...box];
  for (const axis of [0, 1]) {
    const step = (move[axis] * KEY_STEP) / zoom;
    if (event.shiftKey) moved[axis + 2] = Math.max(Math.min(box[axis + 2] + step, sides[axis] - box[axis]), KEY_STEP / zoom);
    else moved[axis] += step;
  }
  drawBox(moved);
  reveal(box);
}

function followLink(event) {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  if (stage.classList.contains("panning")) return;
  drawBox(null);
  handlers.font(document.querySelector(link.getAttribute("href")));
}

// A finger scrolls, unless she has asked to draw.
viewport.onpointerdown = (event) => {
  if (!figure?.contains(event.target) || event.button > 1) return;
  if (event.pointerType === "touch" && byId("boxing").ariaPressed !== "true") return;
  const pans = event.button === 1 || stage.classList.contains("panning");
  if (pans) event.preventDefault();
  press = { event, at: place(event), pans, dragged: false };
};
viewport.onpointermove = (event) => {
  if (!press || !event.buttons) return;
  press.dragged ||= Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY) > SMALLEST_DRAG;
  if (!press.dragged) return;
  viewport.setPointerCapture(event.pointerId);
  if (press.pans) return zoomTo(zoom, event, press.at);
  const at = place(event).map((value, axis) => clamp(value, 0, sides[axis]));
  view("both");
  drawBox([...at.map((value, axis) => Math.min(value, press.at[axis])), ...at.map((value, axis) => Math.abs(value - press.at[axis]))]);
};
viewport.onpointerup = () => {
  if (press?.dragged && !press.pans) submitBox();
  press = null;
};
viewport.onpointercancel = () => (press = null);

// A touchpad's pinch comes as a wheel with Ctrl.
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomTo(zoom * Math.exp(-clamp(event.deltaY, -30, 30) / 100), event);
}, { passive: false });

let pinch = null;
for (const type of ["touchstart", "touchmove"]) {
  viewport.addEventListener(type, (event) => {
    if (event.touches.length !== 2 || !figure) return;
    if (event.cancelable) event.preventDefault();
    const [first, second] = event.touches;
    const between = { clientX: (first.clientX + second.clientX) / 2, clientY: (first.clientY + second.clientY) / 2 };
    const span = Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY);
    if (type === "touchstart" || !pinch) [pinch, press] = [{ ratio: zoom / span, point: place(between) }, null];
    else zoomTo(pinch.ratio * span, between, pinch.point);
  }, { passive: false });
}

const KEYS = {
  f: () => view(stage.dataset.view === "match" ? "original" : "match"),
  "+": () => zoomTo(zoom * ZOOM_STEP),
  "=": () => zoomTo(zoom * ZOOM_STEP),
  "-": () => zoomTo(zoom / ZOOM_STEP),
  0: fit,
};
document.addEventListener("keydown", (event) => {
  if (!figure || event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  KEYS[event.key.toLowerCase()]?.();
  if (event.key === " " && viewport.matches(":hover")) {
    event.preventDefault();
    stage.classList.add("panning");
  }
});
for (const type of ["keyup", "blur"]) addEventListener(type, () => stage.classList.remove("panning"));
for (const button of stage.querySelectorAll("button[data-view]")) button.onclick = () => view(button.dataset.view);
byId("in").onclick = KEYS["+"];
byId("out").onclick = KEYS["-"];
byId("fit").onclick = fit;
byId("boxing").onclick = ({ target }) => (target.ariaPressed = target.ariaPressed !== "true");
new ResizeObserver(() => fitted && fit()).observe(viewport);
