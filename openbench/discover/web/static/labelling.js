// Asking for one label after another.

import { watchGallery, showGallery } from "./gallery.js";
import { showProgress } from "./progress.js";
import { $, act, call, element, fileName, show, tell, thumbnail } from "./page.js";

const REASONS = { audit: "Audit: drawn at random", random: "Random, while the strategy catches up" };
// Each tab undoes its own steps. Another project may have had this address before.
let steps = [];
let stepsKey;
let question = { image: null };
let refreshes = 0;

function remember(step) {
  if (step) steps.push(step);
  sessionStorage.setItem(stepsKey, JSON.stringify(steps));
  $("undo").disabled = !steps.length;
}

async function refresh() {
  const mine = ++refreshes;
  const progress = await call("progress");
  if (mine === refreshes) {
    showProgress(progress);
    showGallery(progress);
  }
  return progress;
}

function candidate({ name, size, examples }, index) {
  const onclick = () => act(() => answer(name, false));
  const button = element(
    "button",
    { className: "candidate", title: name, onclick },
    element("kbd", {}, index + 1),
    element("span", {}, element("b", {}, name), element("small", {}, `${size} labelled`)),
    ...examples.map(thumbnail),
  );
  button.dataset.key = index + 1;
  return button;
}

// While the person thinks. A large photo takes a while to shrink, even to a thumbnail.
async function loadAhead(image) {
  new Image().src = `${image.url}/large`;
  const { candidates } = await call(`question/${image.id}`);
  for (const { url } of candidates.flatMap(({ examples }) => examples)) {
    new Image().src = `${url}/small`;
  }
}

// A pick that was loaded ahead appears at once, and its likeliest classes follow.
async function ask(id, ahead) {
  const early = ahead?.reason === "chosen";
  const next = early ? `question/loaded/${ahead.id}` : "question";
  question = { image: null };
  $("photo").style.opacity = early ? 1 : 0.3;
  const asking = call(id === undefined ? next : `question/${id}`);
  [question] = await Promise.all([asking, early && show($("photo"), ahead)]);
  const { image, standing, candidates = [], following } = question;
  $("candidates").replaceChildren(...candidates.map(candidate));
  $("file").textContent = image ? fileName(image.path) : "";
  $("reason").textContent = standing
    ? `Now: ${standing.label ?? "unsure"}`
    : (REASONS[question.reason] ?? "");
  $("keep").hidden = !standing;
  $("photo").hidden = !($("empty").hidden = Boolean(image));
  $("empty").textContent = "Every image has an answer.";
  if (image) await show($("photo"), image);
  $("photo").style.opacity = 1;
  Promise.all([following && loadAhead(following), refresh()]).catch((e) => tell(e.message, true));
}

async function answer(label, isNew) {
  const { image, standing, following } = question;
  if (!image) return ask();
  try {
    const body = { image: image.id, label, new: isNew, seen: standing?.id ?? null };
    remember((await call("answer", body)).step);
  } catch (error) {
    if (error.status === 409) await ask(image.id);
    throw error;
  }
  tell(`Saved: ${fileName(image.path)} is ${label ?? "unsure"}.`);
  $("name").value = "";
  document.activeElement.blur();
  await ask(undefined, following);
}

async function undo() {
  const { images } = await call("undo", { step: steps.at(-1) }).catch((error) => {
    if (error.status === 409) remember(void steps.pop());
    throw error;
  });
  remember(void steps.pop());
  tell("Undone.");
  await ask(images.length === 1 ? images[0] : undefined);
}

async function rename(old, name, merge) {
  remember((await call("rename", { old, new: name, merge })).step);
  tell(`Saved: ${old} is now ${merge ? "part of " : ""}${name}.`);
  await ask(question.standing ? question.image.id : undefined);
}

$("naming").onsubmit = (event) => {
  event.preventDefault();
  act(() => answer($("name").value, true));
};
$("unsure").onclick = () => act(() => answer(null, false));
$("undo").onclick = () => act(undo);
$("keep").onclick = () => act(() => ask());
$("audit").onclick = () =>
  act(async () => {
    await call("audit", { count: Number($("audit").value) });
    await ask();
  });
watchGallery({ review: (id) => act(() => ask(id)), rename: (...args) => act(() => rename(...args)) });

act(async () => {
  stepsKey = (await refresh()).folder;
  steps = JSON.parse(sessionStorage.getItem(stepsKey) ?? "[]");
  remember();
  await ask();
});
