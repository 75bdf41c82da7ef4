// A tab's history of solutions, and what each control does. The server words and draws everything.

import { watchDots } from "./dots.js";
import { patch } from "./patch.js";
import { Channel, Problem, words } from "./server.js";

const $ = (id) => document.getElementById(id);
const [changing, showing, fetching] = [new Channel(), new Channel(), new Channel()];
const preparing = new Channel({ silent: true });

// All that a reload must not lose. Each tab has a session storage of its own.
const state = JSON.parse(sessionStorage.getItem(location.pathname)) ?? {
  history: [],
  position: -1,
  pending: null, // the change that is being worked on
  look: { view: "groups", pins: [], rows: {} },
};
let problem = null; // the id of a control, and the message beside it
let unread = null; // the key of a table that could not be opened
let purpose = "open"; // of the file that is being chosen
let shownView = null;
let prepared = {}; // the solution whose neighbours were last asked for, and the request under way
let isPatching = false;
let underWay = null; // the latest change until it is drawn, as a promise of whether it was made

const current = () => state.history[state.position];
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const save = () => sessionStorage.setItem(location.pathname, JSON.stringify(state));

// Showing

async function show() {
  save();
  updateButtons();
  const solution = current();
  if (!solution) return;
  try {
    const before = state.history[state.position - 1];
    draw(solution, await showing.ask("show", { ...state.look, solution, before }));
  } catch (error) {
    complain(error);
  }
}

function draw(solution, regions) {
  const focused = document.activeElement.id;
  isPatching = true;
  if (shownView !== state.look.view) {
    $("view").replaceChildren();
    scrollTo(0, Math.min(scrollY, $("view").parentElement.offsetTop - $("bar").offsetHeight));
  }
  shownView = state.look.view;
  patch($("view"), regions.view);
  if (!state.pending) patch($("settings"), regions.settings); // or it would take back what was just chosen
  isPatching = false;
  $("source").textContent = regions.source;
  document.title = `${regions.source} · zentroid`;
  if ($("announcement").textContent !== regions.headline) $("announcement").textContent = regions.headline;
  [$("start").hidden, $("bench").hidden] = [true, false];
  if (focused && document.activeElement === document.body) ($(focused) ?? $("view")).focus({ preventScroll: true });
  for (const table of document.querySelectorAll(".scroll")) table.tabIndex = 0;
  updateButtons();
  showProblem();
  watchDots(solution);
  if (!state.pending && prepared.solution !== solution) prepare(solution, regions.ahead);
}

/** Has the server compute other numbers of groups while the user reads, so that the next step is at hand. */
async function prepare(solution, numbers) {
  const mine = (prepared = { solution });
  for (const k of numbers) {
    if (state.pending || prepared !== mine) return;
    mine.request = { solution, edits: [{ type: "option", name: "k", value: String(k) }] };
    await preparing.ask("change", mine.request).catch(() => {}); // a failure is told if the user asks for that k
  }
}

function updateButtons() {
  const isPinned = state.look.pins.includes(current());
  $("undo").disabled = state.position < 1 && !state.pending;
  $("redo").disabled = state.position >= state.history.length - 1;
  $("pin").disabled = !current();
  $("pin").setAttribute("aria-pressed", isPinned);
  $("pin").textContent = isPinned ? words.pinned : words.pin;
  $("start").hidden = Boolean(current());
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", tab.id === `view-${state.look.view}`);
  }
  $("unfold")?.setAttribute("aria-expanded", !("folded" in $("settings").dataset));
  const isRegrouping = state.pending?.edits.some((edit) => edit.type !== "rename");
  if ($("merge")) $("merge").disabled = ticked().length < 2 || Boolean(isRegrouping);
}

function look({ rows, ...others }) {
  Object.assign(state.look, others);
  if (rows) Object.assign(state.look.rows, { page: 0 }, rows);
  return show();
}

// Problems

/** Beside the control with this id, or else at the top. A request that was cancelled is no problem. */
function complain(error, id) {
  if (error.name === "AbortError") return;
  if (!(error instanceof Problem)) throw error;
  if ($(id)?.closest(".field") && error.message !== words.lost) {
    problem = { id, text: error.message };
    showProblem();
  } else {
    $("trouble-text").textContent = error.message;
    [$("trouble").hidden, $("retry").hidden] = [false, !unread];
    scrollTo(0, 0);
  }
}

function showProblem() {
  $("problem")?.remove();
  const field = problem && $(problem.id)?.closest(".field");
  if (!field) return;
  const note = document.createElement("p");
  Object.assign(note, { id: "problem", className: "problem", role: "alert", textContent: problem.text });
  field.append(note);
  $(problem.id).setAttribute("aria-describedby", "problem");
}

function clearProblems() {
  problem = unread = null;
  $("trouble").hidden = true;
  showProblem();
}

// Changing

/** An edit that is made while others are worked on joins them, so that no click is lost. */
function edit(made, control) {
  const earlier = state.pending ?? { solution: current(), edits: [] };
  if (!earlier.table) change({ ...earlier, edits: [...earlier.edits, made] }, control.id);
}

function change(request, id) {
  const mine = (underWay = attempt(request, id).finally(() => {
    if (underWay === mine) underWay = null;
  }));
}

/** A click often ends the typing in a field. It then means the result of that change, and nothing if that fails. */
async function afterChanges(action) {
  let isMade = true;
  while (underWay) isMade = await underWay;
  if (isMade) action();
}

async function attempt(request, id) {
  if (!isSame(request, prepared.request)) preparing.cancel();
  state.pending = request;
  save();
  clearProblems();
  updateButtons();
  try {
    const solution = await changing.ask("change", { ...request, earlier: state.history.slice(0, state.position) });
    if (request.table) Object.assign(state.look, { view: "groups", find: "", new_rows: null, rows: {} });
    const keepsGroups = !request.table && request.edits.every((made) => made.type === "rename");
    if (solution === current()) await moveTo(state.position, null, true);
    else await moveTo(state.position + 1, solution, keepsGroups);
    return true;
  } catch (error) {
    if (error.name === "AbortError") return false;
    [state.pending, unread] = [null, request.table];
    await show();
    complain(error, id);
    $("problem")?.scrollIntoView({ block: "nearest" });
    return false;
  }
}

/** Goes to a place in the history. A new solution replaces all from there on. */
function moveTo(position, solution, keepsGroups = false) {
  changing.cancel();
  clearProblems();
  if (solution) state.history.splice(position, Infinity, solution);
  [state.position, state.pending] = [position, null];
  if (!keepsGroups) {
    Object.assign(state.look.rows, { group: null, page: 0 });
    for (const box of ticked()) box.checked = false;
  }
  return show();
}

function cancel() {
  for (const channel of [changing, fetching, showing]) channel.cancel();
  const wasChanging = state.pending;
  state.pending = null;
  if (state.look.view === "assign" && !wasChanging) state.look.new_rows = null;
  else if (shownView) state.look.view = shownView;
  show();
}

async function receive(file, use) {
  clearProblems();
  try {
    const table = await fetching.upload(file);
    if (use === "assign") look({ new_rows: table });
    else change({ table, edits: [] });
  } catch (error) {
    complain(error, use === "assign" ? "choose-assign" : null);
  }
}

async function download(button) {
  clearProblems();
  try {
    const new_rows = button.id === "download-assigned" ? state.look.new_rows : null;
    const key = await fetching.ask("download", { solution: current(), kind: button.dataset.download, new_rows });
    Object.assign(document.createElement("a"), { href: `files/${key}`, download: "" }).click();
  } catch (error) {
    complain(error, button.id);
  }
}

async function copy(button) {
  await navigator.clipboard.writeText(JSON.parse(button.dataset.copy));
  button.textContent = $("announcement").textContent = words.copied;
  setTimeout(() => (button.textContent = words.copy_command), 1500);
}

function togglePin(solution) {
  const { pins } = state.look;
  look({ pins: pins.includes(solution) ? pins.filter((pin) => pin !== solution) : [...pins, solution] });
}

// Controls

const ticked = () => [...document.querySelectorAll("#groups :checked")];
const valueOf = (control) => (control.matches("select") ? JSON.parse(control.value) : (control.value ?? control.textContent));
const editOf = (control) => ({ ...JSON.parse(control.dataset.edit), value: valueOf(control) });

const BY_ID = {
  undo: () => moveTo(state.pending ? state.position : state.position - 1),
  redo: () => moveTo(state.position + 1),
  pin: () => afterChanges(() => togglePin(current())),
  cancel,
  dismiss: clearProblems,
  unfold: () => {
    $("settings").toggleAttribute("data-folded");
    updateButtons();
  },
  penguins: () => change({ table: "penguins", edits: [] }),
  merge: (button) => edit({ type: "merge", groups: ticked().map((box) => Number(box.value)) }, button),
  "read-again": () => change({ table: unread, edits: [...$("retry").querySelectorAll("input")].map(editOf) }),
};

const BY_DATA = {
  edit: (button, made) => edit(JSON.parse(made), button),
  look: (_, wanted) => look(JSON.parse(wanted)),
  download: (button) => afterChanges(() => download(button)),
  copy: (button) => afterChanges(() => copy($(button.id) ?? button)),
  unpin: (_, solution) => togglePin(solution),
  restore(_, solution) {
    state.look.view = "groups";
    moveTo(state.position + 1, solution);
  },
  step(_, step) {
    const field = $("option-k");
    const k = Number(field.value) + Number(step);
    if (k < 1) return;
    field.value = k;
    edit(editOf(field), field);
  },
  choose(_, use) {
    purpose = use;
    $("file").click();
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  BY_ID[button.id]?.(button);
  for (const [name, value] of Object.entries(button.dataset)) BY_DATA[name]?.(button, value);
});

document.addEventListener("input", ({ target }) => {
  if (!target.matches("select, [type=checkbox], [type=file]")) target.dataset.typing = "";
  if (target.id === "find") look({ find: target.value });
  if (target.id === "search") look({ rows: { search: target.value } });
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "file") {
    if (target.files.length) receive(target.files[0], purpose);
    target.value = "";
  } else if (target.id === "group") look({ rows: { group: valueOf(target) } });
  else if (target.type === "checkbox") updateButtons();
  else if (target.dataset.edit && !target.closest("#retry")) commit(target);
});

document.addEventListener("focusout", ({ target }) => {
  if (isPatching) return;
  if (target.isContentEditable && "typing" in target.dataset) commit(target);
  delete target.dataset.typing;
});

function commit(control) {
  delete control.dataset.typing;
  edit(editOf(control), control);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = "typing" in target.dataset;
  if (target.isContentEditable && key === "Enter" && !event.isComposing) {
    event.preventDefault();
    if (isTyping) commit(target);
  } else if (key === "Escape" && isTyping && target.dataset.edit) {
    delete target.dataset.typing;
    show();
  } else if (key === "Escape" && !$("busy").hidden) cancel();
  else if ((event.ctrlKey || event.metaKey) && /^[zy]$/i.test(key) && !isTyping) {
    event.preventDefault();
    $(key.toLowerCase() === "y" || event.shiftKey ? "redo" : "undo").click();
  }
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    const [file] = name === "drop" ? event.dataTransfer.files : [];
    if (file) receive(file, current() && state.look.view === "assign" ? "assign" : "open");
  });
}

// A reload breaks off the pending change, which is not to be taken for its failure.
addEventListener("beforeunload", () => changing.cancel());

show();
if (state.pending) change(state.pending);
else if (!current() && "given" in document.body.dataset) change({ table: "given", edits: [] });
