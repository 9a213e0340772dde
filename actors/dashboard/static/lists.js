// What the page says in words: why the robot looks where it does, who is there, and how the daemon is.

import { $, dot, element, keep, setText, words } from "./dom.js";
import { swatch } from "./map.js";
import { events, nameOf, objects, people, state } from "./state.js";
import { bearing, command, lookAtId } from "./steering.js";

const SHIFTS_LISTED = 5;
const STALE_S = 1.5;

const button = (text, onclick) => element("button", { className: "steering", onclick }, text);

function target(verb, referent) {
  if (!referent) return null;
  const name = referent.id === null ? { robot: "the robot" }[referent.kind] : nameOf(referent.id, referent.kind);
  return `${verb} ${referent.name ?? name ?? "something unknown"}`;
}

function doings(person) {
  return [
    words(person.engagement),
    person.distance_m && `${person.distance_m.toFixed(1)} m`,
    !person.box && "out of view",
    person.speaking && "speaking",
    person.eye_contact ? "eye contact" : target("looks at", person.looking_at),
    target("points at", person.pointing_at),
    target("shows", person.showing),
  ].filter(Boolean).join(" · ");
}

function drawKnown() {
  const row = ({ id }) => element("li", {},
    element("div", {}, element("strong"), element("small")),
    button("Look", () => lookAtId(id)),
    button("Follow", () => command("set_mode", { mode: "follow", id }, `Following ${nameOf(id)}`)));
  keep($("people"), people(), ({ id }) => id, row, (item, person) => {
    setText(item.querySelector("strong"), nameOf(person.id));
    setText(item.querySelector("small"), doings(person));
    item.querySelectorAll("button").forEach((each) => (each.ariaLabel = `${each.textContent}: ${nameOf(person.id)}`));
  });
  const chip = ({ id, color }) => element("li", {}, element("button", { onclick: () => lookAtId(id) }, dot(swatch(color)), ""));
  keep($("objects"), objects(), ({ id }) => id, chip, ({ firstChild: item }, { id }) => {
    setText(item.lastChild, nameOf(id));
    item.disabled = !state.steers;
  });
}

function drawReasons() {
  const fixation = state.topics.fixation;
  setText($("reason"), fixation?.reason ?? "–");
  setText($("aim"), fixation ? `${bearing(fixation)} · ${fixation.mode}` : "");
  const line = ({ t, reason }) => element("li", {}, element("time", {}, `${t.toFixed(1)} s`), reason);
  keep($("reasons"), events("fixation").slice(-SHIFTS_LISTED), ({ seq }) => seq, line);
}

function drawHealth() {
  const { health = {}, gaze } = state.topics, first = state.shown[0], last = state.shown.at(-1);
  const recent = Date.now() / 1000 - last?.unix < STALE_S, flowing = recent && last.unix > first.unix;
  const behind = state.shown.map(({ unix, capturedUnix }) => unix - capturedUnix).sort((a, b) => a - b);
  // Another machine's clock may differ from the robot's by more than the delay.
  const oneClock = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const figures = {
    Camera: health.camera_fps === undefined ? null : `${health.camera_fps.toFixed(1)} fps`,
    "This view": flowing ? `${((state.shown.length - 1) / (last.unix - first.unix)).toFixed(1)} fps` : null,
    "Behind camera": flowing && oneClock && last.capturedUnix ? `${Math.round(1000 * behind[behind.length >> 1])} ms` : null,
    "Head pan, tilt": gaze && `${Math.round(gaze.pan_deg)}°, ${Math.round(gaze.tilt_deg)}°`,
    "Longest gap": health.max_decision_gap_s === undefined ? null : `${Math.round(1000 * health.max_decision_gap_s)} ms`,
    "Missed deadlines": health.deadlines_missed,
    "Dropped frames": health.frames_dropped,
    "Sound gaps": health.sound_gaps,
  };
  const entry = ([name]) => element("div", {}, element("dt", {}, name), element("dd"));
  keep($("figures"), Object.entries(figures), ([name]) => name, entry, (item, [, value]) => setText(item.lastChild, String(value ?? "–")));
  const faults = health.faults ?? [];
  keep($("faults"), faults, String, (fault) => element("li", {}, fault));
  setText($("no-picture"), state.picture ? "No new picture" : "No picture");
  $("no-picture").hidden = Boolean(state.picture) && recent;
  if (health.stopped) showLink("stopped", "bad");
  else if (faults.length) showLink(faults.length > 1 ? `${faults.length} faults` : "1 fault", "bad");
  else showLink(state.topics.health ? "healthy" : "connected", "good");
}

export function showLink(text, mood) {
  setText($("link"), text);
  $("link").className = `pill ${mood}`;
}

export function drawLists() {
  drawKnown();
  drawReasons();
  drawHealth();
}
