// The file and its pages. The server keeps nothing, so the file stays here and goes with every question.

import { ask, byId, cancel, isolated, say } from "./asking.js";
import { lessonBox, openCard } from "./cards.js";
import { handlers, lay, sharpen, show } from "./stage.js";

let file = null;
let page = 1;
let pages = 1;
let sharpened = false;

const address = (path, query = {}) => `${path}?${new URLSearchParams({ page, ...query })}`;
const note = (text) => Object.assign(document.createElement("p"), { className: "note", textContent: text });

function open(chosen, news = "") {
  const { limit } = document.body.dataset;
  if (chosen.size > limit) return say(`${isolated(chosen.name)}: the file is over ${limit / 1e6} MB`, "problem");
  [file, pages] = [chosen, 1];
  byId("name").textContent = file.name;
  document.body.classList.add("working");
  showPage(1, news);
}

function showPager() {
  byId("pages").hidden = pages < 2;
  Object.assign(byId("page"), { value: page, max: pages });
  byId("count").textContent = pages;
  byId("previous").disabled = page <= 1;
  byId("next").disabled = page >= pages;
}

// The last page goes at once, so that nothing can be asked of a page other than the one in view.
async function showPage(number, news = "") {
  page = Math.max(1, Math.min(Math.round(number) || page, pages));
  sharpened = false;
  cancel();
  show(null);
  byId("boxed").replaceChildren();
  byId("found").replaceChildren();
  showPager();
  say("Reading…", "busy");
  const answer = await ask("page", address("/identify"), file);
  if (!answer) return;
  pages = Number(answer.headers?.get("Pages") ?? pages);
  showPager();
  if (answer.problem) return fail(byId("found"), `${isolated(file.name)}${pages > 1 ? `, page ${page}` : ""}: ${answer.problem}`);
  say(news);
  byId("found").innerHTML = answer.body;
  show(byId("found").querySelector("figure"));
  byId("found").querySelector(".font")?.toggleAttribute("open", true);
}

function fail(place, message) {
  place.replaceChildren(note(message));
  say(message, "problem");
}

handlers.box = async (box, news = "") => {
  for (const card of document.querySelectorAll(".font[open]")) card.open = false;
  byId("boxed").replaceChildren();
  byId("panel").scrollTo(0, 0);
  lay();
  say("Reading the box…", "busy");
  const answer = await ask("box", address("/identify", { box }), file);
  if (!answer) return;
  if (answer.problem) return fail(byId("boxed"), `The box could not be read: ${answer.problem}`);
  say(news);
  byId("boxed").innerHTML = answer.body;
  openCard(byId("boxed").querySelector(".font"));
};

handlers.font = (card) => {
  openCard(card);
  card.querySelector("summary").focus({ preventScroll: true });
};

handlers.coarse = async () => {
  if (sharpened) return;
  sharpened = true;
  const answer = await ask("picture", address("/picture"), file, "blob");
  if (answer?.body) sharpen(answer.body);
};

byId("panel").onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target;
  const box = lessonBox(form.closest(".font"));
  form.inert = true;
  say("Learning…", "busy");
  const answer = await ask("lesson", address("/teach", { box, name: form.querySelector("input").value }), file);
  form.inert = false;
  if (answer?.problem) say(`It was not learned: ${answer.problem}`, "problem");
  else if (answer) handlers.box(box, `${isolated(answer.body)} is now one of your fonts.`);
};

// Whatever is dropped or pasted gets an answer.
function take(data) {
  const [first, ...others] = data.files;
  const isFolder = [...data.items].find((item) => item.kind === "file")?.webkitGetAsEntry()?.isDirectory;
  if (isFolder) {
    say("That is a folder. Drop one picture here, or run: fontid identify FOLDER --report report.html", "problem");
  } else if (first) {
    open(first, others.length ? `This is the first of ${data.files.length} files: the page takes one at a time.` : "");
  } else if (data.types.includes("text/uri-list") || /^https?:/.test(data.getData("text/plain"))) {
    say("That is a link, and fontid works offline. Copy the picture itself, or save it and drop the file.", "problem");
  } else {
    say("That holds no picture or PDF.", "problem");
  }
}

// A word processor copies a picture of the text with the text. In a field, the text is meant.
const isTyping = (target, data) => target.matches?.("input") && data.types.includes("text/plain");

for (const button of document.querySelectorAll(".choose")) button.onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files.length) open(target.files[0]);
  target.value = "";
};
byId("previous").onclick = () => showPage(page - 1);
byId("next").onclick = () => showPage(page + 1);
byId("page").onchange = ({ target }) => showPage(target.valueAsNumber);
document.onpaste = ({ target, clipboardData }) => void (isTyping(target, clipboardData) || take(clipboardData));
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  if (isTyping(event.target, event.dataTransfer) && !event.dataTransfer.files.length) return;
  event.preventDefault();
  take(event.dataTransfer);
};
