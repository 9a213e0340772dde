// The recent past, in lanes: joint attention, whose turn it is, who spoke to whom, and where the robot looked.

import { $, INK, LINE, MUTED, TEXT, dot, element, setText, surface } from "./dom.js";
import { events, nameOf, state } from "./state.js";

const PX_PER_S = 16, GUTTER_PX = 74, AXIS_PX = 20, TICK_S = 5;
const QUIET = "#2c3950";
const STATES = {
  WAIT: ["waiting", QUIET],
  IA: ["initiating", "#58c7ff"],
  SHARE: ["sharing", "#ff9a4d"],
  RA: ["responding", "#c3a6ff"],
  VS: ["searching", "#ffd45e"],
  AJA: ["acknowledging", "#5fe3a1"],
};
const TURNS = { open: ["open", QUIET], theirs: ["theirs", "#58c7ff"], robot: ["robot's", "#5fe3a1"], may: ["may speak", "#ffd45e"] };
const KINDS = { person: TEXT, object: "#ffd45e", sound: "#58c7ff", place: QUIET, command: "#ff5c8a" };
const VOICES = ["#58c7ff", "#c3a6ff", "#ff9a4d", "#ffd45e"];

const KEY = { person: KINDS.person, object: KINDS.object, sound: KINDS.sound, place: QUIET, "command or surprise": KINDS.command };
$("timeline-legend").append(
  element("span", {}, "Looks at:"),
  ...Object.entries(KEY).map(([name, color]) => element("span", {}, dot(color), name)),
);

/** Each event holds until the next that differs. `describe` gives its names, longest first, and its colour. */
function lasting(topic, describe) {
  const spans = [], told = events(topic);
  // A state may have lasted since before the oldest event that is kept.
  for (const event of told.length || !state.topics[topic] ? told : [state.topics[topic]]) {
    const [names, color] = describe(event), last = spans.at(-1);
    if (last?.names[0] === names[0]) continue;
    if (last) last.end = event.t;
    spans.push({ start: event.t, end: state.t, names, color });
  }
  return spans;
}

function utterances(describe) {
  const newest = new Map(events("utterance").map((event) => [event.id, event]));
  return [...newest.values()].map((said) => {
    const [names, color] = describe(said);
    return { start: said.start_t, end: said.end_t ?? said.t, names, color };
  });
}

const named = (table, key) => [[table[key]?.[0] ?? key, key], table[key]?.[1] ?? QUIET];

function lanes() {
  return {
    attention: lasting("joint_attention", (event) => named(STATES, event.state)),
    "looks at": lasting("fixation", ({ kind, target }) => [target === null ? [kind] : [nameOf(target, kind), target], KINDS[kind] ?? QUIET]),
    speaker: utterances(({ speaker }) =>
      speaker === null ? [["somebody", "?"], MUTED] : [[nameOf(speaker), speaker], VOICES[speaker % VOICES.length]]),
    addressee: utterances(({ addressee, addressee_id: id }) => [
      [id === null ? addressee : nameOf(id), addressee, addressee === "unknown" ? "?" : addressee?.[0]],
      { robot: "#5fe3a1", unknown: MUTED }[addressee] ?? "#ff9a4d",
    ]),
    turn: lasting("turn", (event) => named(TURNS, event.may_speak ? "may" : event.state)),
  };
}

export function drawTimeline() {
  const { pen, width, height } = surface($("timeline")), all = lanes();
  const pitch = (height - AXIS_PX - 4) / Object.keys(all).length;
  const xOf = (t) => width - 6 - (state.t - t) * PX_PER_S;
  const write = (text, x, y, fillStyle, textAlign) => Object.assign(pen, { fillStyle, textAlign }).fillText(text, x, y);
  for (let ago = 0; xOf(state.t - ago) > GUTTER_PX; ago += TICK_S) {
    Object.assign(pen, { fillStyle: `${LINE}90` }).fillRect(xOf(state.t - ago), 4, 1, height - AXIS_PX);
    write(ago ? `−${ago} s` : "now", xOf(state.t - ago), height - 8, MUTED, ago ? "center" : "right");
  }
  Object.entries(all).forEach(([lane, spans], row) => {
    const top = 6 + row * pitch, middle = top + pitch / 2 - 2;
    write(lane, 8, middle, MUTED, "left");
    for (const { start, end, names, color } of spans.filter(({ end }) => xOf(end) > GUTTER_PX)) {
      const left = Math.max(xOf(start), GUTTER_PX), length = Math.max(xOf(end) - left - 1, 1);
      pen.beginPath();
      pen.roundRect(left, top, length, pitch - 5, 3);
      Object.assign(pen, { fillStyle: color }).fill();
      const name = names.find((each) => pen.measureText(each).width + 6 <= length);
      if (name) write(name, left + length / 2, middle, color === QUIET ? TEXT : INK, "center");
    }
  });
  for (const { t } of events("surprise").filter(({ t }) => xOf(t) > GUTTER_PX)) {
    Object.assign(pen, { fillStyle: KINDS.command }).fillRect(xOf(t) - 1, 2 + pitch, 2, pitch + 3);
  }
  const exchange = state.topics.joint_attention, said = all.speaker.at(-1);
  const news = [
    exchange && `${named(STATES, exchange.state)[0][0]}${exchange.partner === null ? "" : `, with ${nameOf(exchange.partner)}`}`,
    said && `last speaker: ${said.names[0]}, addressee: ${all.addressee.at(-1).names[0]}`,
  ];
  setText($("now"), news.filter(Boolean).join(" · "));
}
