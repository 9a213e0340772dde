// What the viewer asks of the robot and of the simulated room.

import { $, clamp, element, keep, setText, wrap } from "./dom.js";
import { post } from "./link.js";
import { nameOf, state } from "./state.js";

const STEP_DEG = 5, LARGE_STEP_DEG = 20;
const TOAST_MS = 3500;
const SETTLE_MS = 600; // how long the daemon gets to show a change, before its word counts again
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const CUES = {
  look: ["look", "A visitor will look at something"],
  point: ["point", "A visitor will point at something"],
  show: ["show", "A visitor will hold something up"],
  speak: ["speak", "A visitor will speak"],
  crash: ["crash", "Something crashes"],
};

let toastTimer, aimed = null;
const touched = new WeakMap();

export const touch = (control) => touched.set(control, performance.now());
export const settled = (control) => performance.now() - (touched.get(control) ?? -Infinity) > SETTLE_MS;

export function toast(text, bad = false) {
  Object.assign($("toast"), { textContent: text, className: bad ? "bad" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), TOAST_MS);
}

export async function ask(path, fields, news) {
  const reply = await post(path, fields);
  if (!reply.ok || news) toast(reply.error ?? news, !reply.ok);
  return reply;
}

export const command = (name, fields = {}, news = "") => ask("command", { command: name, ...fields }, news);
export const lookAtId = (id) => command("look_at", { id }, `Looking at ${nameOf(id)}`);

export function lookAt(azimuth, elevation) {
  aimed = { azimuth_deg: wrap(azimuth), elevation_deg: clamp(elevation, -90, 90) };
  return command("look_at", aimed, `Looking ${bearing(aimed)}`);
}

export function bearing({ azimuth_deg: left, elevation_deg: up }) {
  const angle = (degrees, more, less) => `${Math.abs(Math.round(degrees))}° ${degrees >= 0 ? more : less}`;
  return `${angle(left, "left", "right")}, ${angle(up, "up", "down")}`;
}

function turn(event) {
  const from = aimed && !settled(event.currentTarget) ? aimed : state.topics.fixation;
  if (!(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey || !state.steers || !from) return;
  event.preventDefault();
  if (event.repeat && !settled(event.currentTarget)) return; // a held key must not outrun the head
  touch(event.currentTarget);
  const [left, up] = ARROWS[event.key], step = event.shiftKey ? LARGE_STEP_DEG : STEP_DEG;
  lookAt(from.azimuth_deg + left * step, from.elevation_deg + up * step);
}

const stop = () => command("stop", {}, "The head is stopped");
$("stop").onclick = stop;
$("resume").onclick = () => command("resume", {}, "The head moves again");
$("release").onclick = () => command("release", {}, "The robot chooses where to look");
$("camera").onkeydown = $("map").onkeydown = turn;
$("mode").onchange = ({ target }) => {
  touch(target);
  command("set_mode", { mode: target.value });
};
addEventListener("keydown", (event) => event.key === "Escape" && state.steers && stop());

export function drawSteering() {
  document.body.classList.toggle("read-only", !state.steers);
  $("steering").disabled = $("features").disabled = !state.steers;
  // Stop never turns into Resume under a finger that taps twice.
  $("stop").hidden = false;
  $("resume").hidden = !state.topics.health?.stopped;
  const mode = state.topics.joint_attention?.mode;
  if (mode && mode !== $("mode").value && settled($("mode"))) $("mode").value = mode;
  setText($("source"), state.hello.source);
  $("room").hidden = !state.hello.cues.length;
  keep($("cues"), state.hello.cues, String, (cue) => {
    const [label, news] = CUES[cue] ?? [cue, cue];
    return element("button", { onclick: () => ask("cue", { cue }, news) }, label);
  });
}
